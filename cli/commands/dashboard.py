"""`uwm dashboard`"""

from uwm.cli.options import DEFAULT_CONFIG, Config
from uwm.errors import InputError


def dashboard(config: Config = DEFAULT_CONFIG) -> None:
    """Print the link to the dashboard of `uwm serve`, with the token that allows changes.

    Example: uwm dashboard
    """
    from uwm.config import load_settings
    from uwm.service.admin import admin_link, admin_token
    from uwm.store import open_store

    settings = load_settings(config)
    if not settings.dashboard.enabled:
        raise InputError(f"{config} turns the dashboard off. Remove `enabled = false` there.")
    with open_store(settings) as store:
        token = admin_token(settings.dashboard, store.id)
    if token is None:
        raise InputError(
            "The dashboard is not on loopback, so UWM makes no token for it. "
            "Set admin_token under [dashboard], or $UWM_ADMIN_TOKEN."
        )
    print(admin_link(settings.dashboard, token))
