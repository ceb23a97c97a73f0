"""What an expression is: a project function, class or instance, a constant, or a library path."""
