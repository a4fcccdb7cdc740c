# macOS: brew bundle. It has curl already, and Homebrew's would not be put on PATH.
brew "python"
brew "pipx"
# Optional, for pages that need JavaScript and for screenshots. Chromium, Edge or Brave does as well.
# cask "google-chrome"
