"""From raw video, audio, glasses and scans to aligned data."""
