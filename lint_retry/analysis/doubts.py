"""The doubts that several analyses or rules give, so that each has one wording."""

ENDS_WITHIN_GRACE = "it ends within the shutdown grace"
LIMIT_IS_SHARED = "the limit is not written for this job"
ONE_OF_SEVERAL = "the callee is one of several"
SAVES_FAILURE = "it seems to save the failure"
UNKNOWN_ADAPTER = "the queue adapter is not known"
UNREAD_CHILD = "its code cannot be read"
WAIT_IS_LIMITED = "the wait has a time limit"
