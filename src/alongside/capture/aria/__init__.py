"""Project Aria glasses: their recordings, Meta's results for them, and what follows for two wearers."""
