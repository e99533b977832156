"""One browser component that steps through prepared frames, in the app and in exports."""
