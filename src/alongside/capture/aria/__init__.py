"""Project Aria glasses: their recordings, the results of Meta's MPS, and several wearers together."""
