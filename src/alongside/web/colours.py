"""The colours of every picture of a scene."""

COLOURS = {
    "grid": "#eceff3",
    "wall": "#39424e",
    "goal": "#b9e2c4",
    "heading": "#1d6b3f",
    "person": "#e07b1a",
    "prediction": "#f3c392",
    "sensed": "#6b2d8f",
    "robot": "#0b66c3",
    "plan": "#4d9be6",
    "trail": "#b5cfea",
    "nose": "#ffffff",
    "hit": "#d1242f",
    "text": "#1c2430",
}
