"""RequirementService."""

from croupier import v1
from croupier_server.domain.requirements import checking, grammar, requirement
from croupier_server.rpc.convert import requirements as convert
from croupier_server.rpc.service import Service

service = Service("RequirementService")


@service.answer
def parse_requirements(request: v1.ParseRequirementsRequest) -> v1.ParseRequirementsResponse:
    parsed = grammar.parse_requirements(request.text)
    return v1.ParseRequirementsResponse(
        requirements=map(convert.requirement_message, parsed),
        text=requirement.format_requirements(parsed),
        description=requirement.describe_requirements(parsed),
    )


@service.answer
def format_requirements(request: v1.FormatRequirementsRequest) -> v1.FormatRequirementsResponse:
    given = convert.read_requirements("", request.requirements)
    return v1.FormatRequirementsResponse(text=requirement.format_requirements(given))


@service.answer
def describe_requirements(
    request: v1.DescribeRequirementsRequest,
) -> v1.DescribeRequirementsResponse:
    given = convert.read_requirements(request.text, request.requirements)
    return v1.DescribeRequirementsResponse(description=requirement.describe_requirements(given))


@service.answer
def check_requirements(request: v1.CheckRequirementsRequest) -> v1.CheckRequirementsResponse:
    given = convert.read_requirements(request.text, request.requirements)
    player, board = convert.read_player(request.player), convert.read_board(request.board)
    checks = [checking.check(wanted, player, board) for wanted in given]
    return v1.CheckRequirementsResponse(
        met=all(check.met for check in checks), checks=map(convert.check_message, checks)
    )
