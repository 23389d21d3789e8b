from .recording import Recording
def trimmed(recording: Recording) -> Recording:
    raise NotImplementedError
