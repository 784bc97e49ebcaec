"""What all experiments share: their base class, events, step sizes, curves and the timeline."""
