"""One module for each service of the contract. They hold no game rule."""

from importlib import import_module
from pkgutil import iter_modules

from croupier_server.rpc.service import Service

SERVICES: list[Service] = [
    import_module(f"{__name__}.{module.name}").service for module in iter_modules(__path__)
]
SERVICE_NAMES = [service.descriptor.full_name for service in SERVICES]
