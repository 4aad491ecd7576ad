"""The recipe for efir/data/voices.onnx: `features DATA WORK`, `train WORK`, then `calibrate DATA`."""
