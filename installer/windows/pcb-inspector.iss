; Inno Setup 6.3 or newer. `python -m installer.build` gives Version and Bundle.
; Neither installing nor removing touches users' data, which is in %LOCALAPPDATA%\pcb-inspector.

#define Window "{app}\pcb-inspector-window.exe"

[Setup]
AppId=pcb-inspector
AppName=PCB Inspector
AppVersion={#Version}
DefaultDirName={autopf}\PCB Inspector
DisableProgramGroupPage=yes
UninstallDisplayIcon={#Window}
LicenseFile={#Bundle}\licences\PCB Inspector\LICENSE
InfoBeforeFile={#Bundle}\licences\README.txt
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
PrivilegesRequiredOverridesAllowed=dialog
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"

[InstallDelete]
; An older version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"
Type: filesandordirs; Name: "{app}\licences"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\PCB Inspector"; Filename: "{#Window}"
Name: "{autodesktop}\PCB Inspector"; Filename: "{#Window}"; Tasks: desktopicon
Name: "{autoprograms}\PCB Inspector command line"; Filename: "{cmd}"; Parameters: "/k ""path {app};%PATH%"""; WorkingDir: "%USERPROFILE%"

[Run]
Filename: "{#Window}"; Description: "{cm:LaunchProgram,PCB Inspector}"; Flags: postinstall nowait skipifsilent
