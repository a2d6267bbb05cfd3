"""Reading a survey tool's export: answers are checked, and what identifies people is removed."""
