"""`uwm demo`"""

from uwm.errors import UwmError

_PATIENCE_SECONDS = 120


def demo() -> None:
    """See the whole story in a few seconds: two sites, their grammars, a query and an alert.

    Everything runs on this machine, in a temporary folder.

    Example: uwm demo
    """
    import asyncio
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from uwm.cli.demo.service import leave_own_settings
    from uwm.cli.demo.story import tell

    leave_own_settings()
    with TemporaryDirectory(prefix="uwm-demo-") as folder:
        try:
            asyncio.run(asyncio.wait_for(tell(Path(folder)), _PATIENCE_SECONDS))
        except TimeoutError:
            raise UwmError(
                f"The demo did not finish in {_PATIENCE_SECONDS} s. "
                "Check that programs may connect to 127.0.0.1."
            ) from None
