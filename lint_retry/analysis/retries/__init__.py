"""What becomes of an error inside a job."""
