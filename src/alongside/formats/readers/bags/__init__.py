"""The parts of the bag reader: messages, the tree of frames, and the choice of what is an agent."""
