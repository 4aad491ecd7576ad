"""The dimensions of Parakeet TDT v3, shared by the code that builds its graphs and the code that runs them."""

from efir.recognizer.protocol import MAX_CHUNK_MS

MEL_BINS = 128
FRAME_MS = 80  # of the encoder
MAX_FRAMES = MAX_CHUNK_MS // FRAME_MS + 1
WIDTH = 1024
HEADS = 8
LOWER_LAYERS = range(6)
UPPER_LAYERS = range(6, 24)
JOINT_WIDTH = 640
BLANK = 8192  # the joint network scores the tokens, then the blank, then the durations 0 to 4
