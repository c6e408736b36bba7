"""What is published on GitHub or explains it: the comment, the weekly report and `why`."""
