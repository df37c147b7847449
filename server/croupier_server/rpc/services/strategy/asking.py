"""The service, and how its methods reach the workers."""

from croupier_server.analysis.analyst import Analyst
from croupier_server.rpc.call import Call
from croupier_server.rpc.service import Service

service = Service("StrategyService")


def analyst_for(call: Call) -> Analyst:
    return call.backend.analyst.for_owner(call.owner.name)
