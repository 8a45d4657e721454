"""`pcb-inspector send`."""

from argparse import Namespace

from pcb_inspector.cli.terminal import counted, say
from pcb_inspector.line.broker import Broker
from pcb_inspector.line.mes import send_waiting
from pcb_inspector.line.values import LineError
from pcb_inspector.store.log import Log
from pcb_inspector.store.settings import load_settings, settings_path


def run_send(options: Namespace) -> int:
    settings = load_settings()
    if not settings.mes.enabled:
        raise LineError(f"no MES is switched on in the settings {settings_path()}")
    broker = Broker(settings.mes)
    with Log() as log, broker.connected():
        sent = sum(1 for _ in send_waiting(broker, log, settings))
    say(f"Sent {counted(sent, 'record')} to {settings.mes.host}. None is waiting.")
    return 0
