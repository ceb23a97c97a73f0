"""One file for each rule. A rule's docstring is its page of the manual."""
