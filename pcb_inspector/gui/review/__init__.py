"""The Review workspace: a folder of pictures, judged, compared and labelled."""
