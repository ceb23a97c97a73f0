"""Python, read with `ast`. libcst reads syntax newer than the interpreter, and writes edits."""
