"""Reading, with libcst, the Python that is newer than the interpreter."""
