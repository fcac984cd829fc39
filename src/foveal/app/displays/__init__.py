"""Where frames go: a headset, a window or nowhere."""
