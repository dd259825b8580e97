import codecs

from turnstead import api


class Content:
    """Folds a run's events into the text that still counts. In a workflow, that is the latest step's."""

    def __init__(self) -> None:
        self.text = ""
        # A command's output can be cut in the middle of a character.
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def add(self, event: api.RunEvent) -> None:
        """Takes the run's next event, of any kind."""
        # What a team's member says is no part of the run's content.
        if event.depth > 0:
            return
        match event.WhichOneof("kind"):
            case "started" | "step_started":
                self.text = ""
            case "text":
                self.text += event.text.text
            case "output":
                self.text += self._decoder.decode(event.output.data)
            case "text_retracted":
                self.text = self.text.removesuffix(event.text_retracted.text)
