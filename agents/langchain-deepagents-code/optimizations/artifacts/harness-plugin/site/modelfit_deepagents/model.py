"""The model class that config.toml names while a profile is applied."""

from langchain_openai import ChatOpenAI

from .registration import require_registration


class ManagedChatOpenAI(ChatOpenAI):
    """A ChatOpenAI whose constructor raises PluginError unless the profile is registered."""

    def model_post_init(self, context: object, /) -> None:
        require_registration()
        super().model_post_init(context)
