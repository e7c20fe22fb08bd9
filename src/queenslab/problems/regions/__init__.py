"""Queens in regions. It uses the public interface alone, as a plugin would."""
