"""`uwm worker`"""

from uwm.cli.options import DEFAULT_CONFIG, Config


def worker(config: Config = DEFAULT_CONFIG) -> None:
    """Take crawl jobs from PostgreSQL until stopped.

    Start any number, on any machines, with the settings of a `uwm serve` that has crawl.workers on.

    Example: uwm worker -c /etc/uwm/uwm.toml
    """
    from uwm.cli.stopping import exit_when_stopped, run_until_stopped

    exit_when_stopped()
    from uwm.config import load_settings
    from uwm.config.logs import start_logging
    from uwm.crawl.schedule.worker import work

    settings = load_settings(config)
    start_logging(settings)
    run_until_stopped(work(settings))
