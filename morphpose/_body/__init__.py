"""What a figure is: its bones, axes, neutral pose, twins, feet, root path and contacts."""
