"""`report`: the weekly census, which remembers the last one."""

from matrixaudit.publish.weekly.publishing import Request, publish

__all__ = ["Request", "publish"]
