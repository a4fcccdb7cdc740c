# macOS: brew bundle
brew "curl"
brew "python"
brew "pipx"
# Optional, for pages that need JavaScript and for screenshots. Chromium, Edge or Brave does as well.
# cask "google-chrome"
