"""The paper's way: train on defect and clean pairs, and measure the result."""
