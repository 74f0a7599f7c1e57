"""Leaving out the places in pip's configuration that do not answer, as pip itself does."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import urlsplit

from jaxmod.errors import JaxmodError
from jaxmod.progress import Progress
from jaxmod.sources.config import Sources
from jaxmod.sources.http import Client, LoginRefused
from jaxmod.sources.simple import list_files
from jaxmod.sources.urls import secret_words, shown_url


def without_dead_places(sources: Sources, progress: Progress) -> Sources:
    """Old NVIDIA tools left an extra index that no longer exists in many users' pip.conf.

    A place that has a login or a possible token, or asks for a login, may have private packages. It is never left out.
    """
    for place in sorted(sources.optional - sources.answers.keys()):
        client = Client(sources, patient=False)
        sources.answers[place] = True
        if place not in sources.named_in and (urlsplit(place).username or secret_words(place)):
            continue
        try:
            if place in sources.extra_indexes:
                list_files(client, "jax", place)
            elif place.startswith("http"):
                client.read(place)
        except JaxmodError as error:
            if isinstance(error, LoginRefused):
                continue
            sources.answers[place] = False
            who = "A requirements file" if place in sources.named_in else "pip's configuration"
            progress.warn(f"{who} names {shown_url(place)}, which jaxmod is skipping. {error.message}")
    return replace(
        sources,
        extra_indexes=tuple(place for place in sources.extra_indexes if sources.answers.get(place, True)),
        wheel_folders=tuple(place for place in sources.wheel_folders if sources.answers.get(place, True)),
    )
