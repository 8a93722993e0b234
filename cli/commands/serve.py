"""uwm serve"""

from uwm.cli.options import DEFAULT_CONFIG, Config


def serve(config: Config = DEFAULT_CONFIG) -> None:
    """Run the agent, the scheduled crawls, the alerts and the dashboard, until stopped.

    It needs no settings file: in an empty folder it prints a link at which to add a first site.
    It prints a line that starts with `ready` once it answers, and takes up edits as it runs.
    With no XMPP server in the settings it starts its own, on loopback.
    A second `serve` on the same store waits as a standby.

    Example: uwm serve
    """
    from uwm.cli.stopping import exit_when_stopped, run_until_stopped

    exit_when_stopped()
    from uwm.config import load_settings
    from uwm.config.logs import start_logging

    settings = load_settings(config, create=True)
    start_logging(settings)
    from uwm.service.serve import serve as run_service

    run_until_stopped(run_service(settings, lambda line: print(line, flush=True)))
