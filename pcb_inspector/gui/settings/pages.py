"""The dialog's pages, one for each section of the settings file."""

from pcb_inspector.gui.settings.page import Page
from pcb_inspector.store.alarms import AlarmLimits
from pcb_inspector.store.retention import Retention
from pcb_inspector.store.setting_values import CodeSettings, MesSettings, PlcSettings, StationSettings


class StationPage(Page):
    def __init__(self, section: StationSettings) -> None:
        super().__init__(section, "monitor")
        self.introduce(self.tr("Station"), self.tr("How this station is known, and where its camera drivers are."))
        self.text("id", self.tr("Station ID"))
        self.hint(self.tr("Goes with every result to the MES. Give each station its own."))
        self.lines("producers", self.tr("GenTL producers"), self.tr("The path of one .cti file on each line"))
        self.hint(self.tr("For GenICam cameras whose producer is not on GENICAM_GENTL64_PATH."))


class PlcPage(Page):
    def __init__(self, section: PlcSettings) -> None:
        super().__init__(section, "swap-horizontal")
        self.introduce(
            self.tr("PLC"),
            self.tr("While it runs on a camera, the station is a Modbus TCP server that the PLC triggers and reads."),
        )
        self.switch("enabled", self.tr("Answer a PLC"))
        self.text("address", self.tr("Listen on"), self.tr("This computer's address on the PLC's network"))
        self.hint(self.tr("Modbus has no login: whoever reaches this address can trigger the station."))
        self.text("port", self.tr("Port"), "502")
        self.number("timeout_s", self.tr("Link timeout"), self.tr("seconds"), decimals=1)
        self.hint(self.tr("If the PLC is silent for longer, an OK that it has not taken turns into ERROR."))


class MesPage(Page):
    def __init__(self, section: MesSettings) -> None:
        super().__init__(section, "factory")
        self.introduce(self.tr("MES"), self.tr("Results go to an MQTT broker. During an outage they wait in the log."))
        self.switch("enabled", self.tr("Send production results"))
        self.text("host", self.tr("Broker"), self.tr("Host name or IP address"))
        self.text("port", self.tr("Port"), self.tr("1883, or 8883 with TLS"))
        self.choice("protocol", self.tr("MQTT version"), ("5", "3.1.1"))
        self.text("topic", self.tr("Topic"))
        self.text("username", self.tr("User name"), self.tr("None"))
        self.password("password", self.tr("Password"))
        self.switch("tls", self.tr("Encrypt with TLS"))
        self.file("ca_file", self.tr("Authority"), self.tr("Those that this computer trusts"))
        self.file("certificate_file", self.tr("Station's certificate"), self.tr("None"))
        self.file("key_file", self.tr("Station's key"), self.tr("None"))


class CodesPage(Page):
    def __init__(self, section: CodeSettings) -> None:
        super().__init__(section, "qrcode-scan")
        self.introduce(self.tr("Codes"), self.tr("Serial numbers come from a scanner, or from a code on the board."))
        self.switch("enabled", self.tr("Read Data Matrix and QR codes on the boards"))
        self.hint(self.tr("Teach each product again afterwards: a code is masked only where the recipe expects one."))
        self.text("serial_pattern", self.tr("Serial numbers look like"), "*")
        self.hint(self.tr("Tells the serial number from other codes. * stands for any text, and ? for one character."))
        self.switch("serial_required", self.tr("In production, a board without a serial number is an ERROR"))
        self.lines("recipes", self.tr("Recipe by code"), "RLY-* -> relay")
        self.hint(self.tr("One rule on each line. The first that fits wins; with none, the open recipe judges."))


class EvidencePage(Page):
    def __init__(self, section: Retention) -> None:
        super().__init__(section, "harddisk")
        self.introduce(
            self.tr("Evidence"),
            self.tr("Old pictures make room for new ones. Records, and the pictures of an unverified NG, always stay."),
        )
        self.number("budget_gb", self.tr("Disk budget"), self.tr("GB"), decimals=1)
        self.number("ok_days", self.tr("OK and ERROR boards"), self.tr("days"), at_zero=self.tr("Not kept"))
        self.number("ng_days", self.tr("Verified boards"), self.tr("days"))


class AlarmsPage(Page):
    def __init__(self, section: AlarmLimits) -> None:
        super().__init__(section, "bell-outline")
        self.introduce(
            self.tr("Alarms"), self.tr("They tell the operator that the process is at fault, not one board.")
        )
        self.number("ng_in_a_row", self.tr("NG in a row"), self.tr("boards"), at_zero=self.tr("Off"))
        self.number("repeats", self.tr("Defect in one place on"), self.tr("boards"), at_zero=self.tr("Off"))
        self.number("within_boards", self.tr("Among the last"), self.tr("boards"))
        self.number("radius_px", self.tr("One place is within"), self.tr("pixels"))
