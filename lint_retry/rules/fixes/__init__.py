"""The edits that findings offer, one file for each family of rules."""
