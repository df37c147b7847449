"""StrategyService. Importing each part adds its methods."""

from croupier_server.rpc.services.strategy import advice, charts, exact, planning, simulation
from croupier_server.rpc.services.strategy.asking import service

__all__ = ["advice", "charts", "exact", "planning", "service", "simulation"]
