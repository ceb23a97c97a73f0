"""What --why says. It asks the analyses that the rules ask, and decides no finding."""
