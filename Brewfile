# macOS: brew bundle
brew "curl"
brew "python"
brew "pipx"
