"""The Qt-free service that every face shares."""
