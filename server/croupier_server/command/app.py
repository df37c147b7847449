"""The command itself, which serves."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from croupier_server.analysis.cores import usable_cores
from croupier_server.command import erase, keys, probe, restored, sample, signing_key
from croupier_server.command.database import app as database_commands
from croupier_server.command.options import Database, flag
from croupier_server.serving import event_loop
from croupier_server.serving.settings import Settings, cluster_address, default_database, web_origin
from croupier_server.transport.address import DEFAULT_LISTEN, Address, CannotServe

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.add_typer(keys.app, name="keys")
app.add_typer(signing_key.app, name="signing-key")
app.add_typer(database_commands)
app.command()(restored.restored)
app.command()(erase.erase)
app.command()(probe.health)
app.command()(sample.sample)


class LogLevel(StrEnum):
    DEBUG = auto()
    INFO = auto()
    WARNING = auto()
    ERROR = auto()


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    listen: Annotated[
        str, flag("listen", "Where to serve. Port 0 picks a free one.", metavar="HOST:PORT")
    ] = DEFAULT_LISTEN,
    http: Annotated[
        str | None, flag("http", "Where to serve plain HTTP as well.", metavar="HOST:PORT")
    ] = None,
    database: Database = "",
    tls_cert: Annotated[Path | None, flag("tls-cert", "The certificate chain, in PEM.")] = None,
    tls_key: Annotated[Path | None, flag("tls-key", "Its private key, in PEM.")] = None,
    allow_anonymous: Annotated[
        bool, flag("allow-anonymous", "Listen beyond loopback although there are no API keys.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        flag("allow-origin", "Let this site's pages call --http with tokens.", metavar="ORIGIN"),
    ] = None,
    metrics: Annotated[
        str | None, flag("metrics", "Where to serve Prometheus metrics.", metavar="HOST:PORT")
    ] = None,
    log_level: Annotated[
        LogLevel, flag("log-level", "debug logs every call.", case_sensitive=False)
    ] = LogLevel.INFO,
    workers: Annotated[
        int | None, flag("workers", "Processes for analysis.", min=1, show_default="one a core")
    ] = None,
    cluster: Annotated[
        str | None,
        flag("cluster", "A Dask scheduler to send simulations to.", metavar="tcp://HOST:PORT"),
    ] = None,
    max_queued: Annotated[
        int, flag("max-queued", "Changes, or other calls, one owner may have waiting.", min=1)
    ] = Settings.max_queued,
    max_analyses: Annotated[
        int, flag("max-analyses", "Analyses running or queued at once.", min=0)
    ] = Settings.max_analyses,
    max_streams: Annotated[
        int, flag("max-streams", "Streams open at once.", min=0)
    ] = Settings.max_streams,
    max_connection_age: Annotated[
        int,
        flag(
            "max-connection-age",
            "After this, callers reconnect for new calls.",
            metavar="SECONDS",
            min=1,
            max=1_000_000,
        ),
    ] = Settings.max_connection_age,
    expire_after_days: Annotated[
        float | None,
        flag("expire-after-days", "Delete decks, hands, tables and games idle this long."),
    ] = None,
    keep_feed_days: Annotated[
        float, flag("keep-feed-days", "How long the feed's entries last.")
    ] = Settings.keep_feed_days,
    keep_deleted_days: Annotated[
        float, flag("keep-deleted-days", "How long a deleted table's or game's events last.")
    ] = Settings.keep_deleted_days,
    stop_with_stdin: Annotated[
        bool, flag("stop-with-stdin", "Stop when standard input closes.", hidden=True)
    ] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Serve Croupier, until SIGTERM or Ctrl-C."""
    # What only serving needs is imported here, so that the other commands start quickly.
    if version:
        from croupier import __version__

        print(f"croupier-server {__version__}")
        raise typer.Exit
    if context.invoked_subcommand:
        return
    if expire_after_days is not None and not 0 < expire_after_days <= 36_500:
        raise CannotServe("Set --expire-after-days to more than 0 and at most 36500.")
    if not 0 < keep_feed_days <= 36_500:
        raise CannotServe("Set --keep-feed-days to more than 0 and at most 36500.")
    if not 1 <= keep_deleted_days <= 36_500:  # A repeated request may read a deleted game's events.
        raise CannotServe("Set --keep-deleted-days to at least 1 and at most 36500.")
    origins = [one for given in allow_origin or () for one in given.split(",") if one.strip()]
    if origins and not http:
        raise CannotServe("Browsers call the HTTP port, so give --http with --allow-origin.")
    from croupier_server.logs import start_logging
    from croupier_server.serving import lifecycle

    start_logging(log_level)
    settings = Settings(
        listen=Address.parse(listen),
        http=Address.parse(http) if http else None,
        database=database or default_database(),
        tls_cert=tls_cert,
        tls_key=tls_key,
        allow_anonymous=allow_anonymous,
        origins=frozenset(map(web_origin, origins)),
        metrics=Address.parse(metrics) if metrics else None,
        workers=workers or usable_cores(),
        cluster=cluster_address(cluster) if cluster else None,
        max_queued=max_queued,
        max_analyses=max_analyses,
        max_streams=max_streams,
        max_connection_age=max_connection_age,
        expire_after_days=expire_after_days,
        keep_feed_days=keep_feed_days,
        keep_deleted_days=keep_deleted_days,
        stop_with_stdin=stop_with_stdin,
    )
    event_loop.run(lifecycle.serve(settings))
