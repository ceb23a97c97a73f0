import pytest

pytest.register_assert_rewrite("processes", "servers", "specimens")
