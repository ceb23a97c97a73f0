"""What the rule about transactions lacks, at an enqueue."""

from lint_retry.analysis.scene import Scene
from lint_retry.analysis.scopes.kinds import CommitHook, of_kind
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.transactions.databases import reads_in
from lint_retry.analysis.transactions.deferrals import doubts_of_deferral
from lint_retry.analysis.transactions.sends import Send, send_of, senders
from lint_retry.model.tree import Call, called_name
from lint_retry.rules.why.witnesses import Missing


def missing(scene: Scene) -> Missing:
    for point in scene.points:
        if not isinstance(call := point.node, Call):
            continue
        if send := send_of(call, point.frame):
            yield "LRT401", _in_time(send, point, scene)
        elif called_name(call) in senders(point.frame).keys() - {""}:
            yield "LRT401", f"`{called_name(call)}` is not seen to send a job of the project"


def _in_time(send: Send, point: Point, scene: Scene) -> str:
    frame = point.frame
    inside = [(opening, way) for opening, way in scene.transactions if way.what is point.node]
    if not inside and frame.function and frame.function.kind == "lambda":
        return "it is in a lambda, which no open transaction is seen to call"
    if not inside:
        return "no transaction is seen to be open here"
    if all(of_kind(CommitHook, way.scopes) for _, way in inside):
        return "it is put off until the commit"
    if send.is_delayed:
        return "the job is sent with a delay"
    if doubts_of_deferral(send, frame) is None:
        return "its queue, or its base class, holds the job until the commit"
    job, databases = send.frame, (opening.database for opening, _ in inside)
    if not (job and any(any(reads_in(job, each)) for each in databases)):
        return f"`{send.name}` is not seen to read the database"
    return f"`{send.name}` is not seen to be given a record whose write is still uncommitted"
