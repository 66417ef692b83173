"""The rules for one step that the agent has not had yet: a reason to hold it, or context."""

from orgbrief import limits
from orgbrief.budget import size
from orgbrief.context.reply import Reply
from orgbrief.context.session import Session
from orgbrief.context.step_memory import SPENT, StepMemory
from orgbrief.context.unseen import claimed, unseen
from orgbrief.errors import BusyError
from orgbrief.library.declarations import Declaration, declarations
from orgbrief.library.view import View
from orgbrief.rules.effects import Effects
from orgbrief.rules.gathering import Declared, Gatherer
from orgbrief.rules.matching import is_acted_on, is_read, literal_parts
from orgbrief.rules.topics import Topic, topic_of_commands, topic_of_file
from orgbrief.rules.triggers import keep_triggers, page_key
from orgbrief.runtime.digest import digest_of
from orgbrief.search.passages.outline import Hit
from orgbrief.search.passages.packing import Packed

_HELD = (
    "Held once by orgbrief: nothing was written or run. Your organisation requires the rules below here. "
    "Check the step against them and make it again, changed if it breaks one. It will not be held twice.\n"
)
_FOR_A_STEP = (
    "Rules from your organisation that may bear on this step. "
    "If the step breaks one, redo it, or tell the user why not:\n"
)
_FOR_A_READ = "Rules from your organisation for what you just read. Follow them if you change it:\n"
_ALLOWANCE_IS_SPENT = (
    "Rules from your organisation are no longer looked up at each step, to spare your context. "
    "Call org_rules for a new kind of file or command."
)
_MOST_TOPICS = 3
_LEAST_ROOM = 500
# Where the likely rules are in the context already, what is left over is not worth its bytes.
_LEAST_NEW_SHARE, _LEAST_NEW_SHARE_OF_A_LATER_EDIT = 0.1, 0.5


class StepRules:
    def __init__(self, view: View, session: Session | None, effects: Effects) -> None:
        self._session, self._effects = session, effects
        self._memory = StepMemory(session)
        self._gatherer = Gatherer(view)
        self._is_index_behind = False
        pages = declarations(view).pages
        versions = view.catalog.versions() if pages else {}
        self._keys = {page.path: page_key(page.path, versions[page.path]) for page in pages}
        keep_triggers(
            view,
            [(self._keys[page.path], literal_parts(page), page.commands, page.required) for page in pages],
        )
        self._not_given = [page for page in pages if self._keys[page.path] not in self._memory.had]

    @property
    def wants_indexing(self) -> bool:
        return self._gatherer.searcher.wants_indexing or self._is_index_behind

    def hold(self) -> Reply | None:
        """Only once it is on record, since a hold that is forgotten would stop the retry too."""
        required = [page for page in self._not_given if page.required and is_acted_on(page, self._effects)]
        keys = {f"held:{digest_of(page.path)}": page for page in required}
        pages = [page for key, page in keys.items() if key not in self._memory.had]
        if not self._session or not pages:
            return None
        rules = self._gatherer.declared(pages, self._first_topic(), limits.STEP_BYTES - size(_HELD))
        mine = self._session.claim([*keys, *self._keys_of_pages(rules), *rules.packed.keys])
        if not mine or mine.isdisjoint(keys):
            return None
        return Reply(hold=_HELD + rules.text, paths=rules.packed.paths)

    def context(self) -> Reply:
        acted_on = [page for page in self._not_given if is_acted_on(page, self._effects)]
        read = [page for page in self._not_given if page not in acted_on and is_read(page, self._effects)]
        declared = self._declared([*acted_on, *read], limits.STEP_BYTES - size(_FOR_A_STEP))
        texts = [declared.text] if declared and declared.text else []
        paths = [*declared.packed.paths] if declared else []
        room = min(self._memory.room(), limits.STEP_BYTES - sum(size(text) + 1 for text in texts))
        inferred = self._inferred(room - size(_FOR_A_STEP), paths) if room >= _LEAST_ROOM else None
        if inferred and inferred.text:
            texts.append(inferred.text)
            paths += inferred.paths
        if not texts:
            return Reply(self._farewell(), messages=self._messages())
        opening = _FOR_A_STEP if acted_on or (inferred and inferred.text) else _FOR_A_READ
        return Reply(opening + "\n".join(texts), paths=[*dict.fromkeys(paths)], messages=self._messages())

    def _declared(self, pages: list[Declaration], room: int) -> Declared | None:
        """A page comes even if the brief quotes it, since the brief does not say what it governs."""
        if not pages:
            return None
        rules = self._gatherer.declared(pages, self._first_topic(), room)
        if not self._session:
            return rules
        keys = self._keys_of_pages(rules)
        if keys and self._session.claim(keys) == set():
            return None  # the hook is registered twice, and the other copy gives them
        return rules._replace(packed=claimed(rules.packed, self._session))

    def _inferred(self, room: int, declared_paths: list[str]) -> Packed | None:
        topics = self._topics()
        try:
            found = [self._gatherer.inferred(topic) for topic, _ in topics]
        except BusyError:
            self._is_index_behind = True
            return None
        if not self._session:
            return self._gatherer.packed(
                [[hit for hit in hits if hit.path not in declared_paths] for hits in found], room
            )
        contenders = [self._contenders(hits, self._session) for hits in found]
        packed = self._gatherer.packed(contenders, room, self._memory.thrift())
        is_later_edit = all(self._memory.has_judged(topic.path) for topic, _ in topics)
        packed = claimed(_news(packed, self._session, is_later_edit), self._session)
        if topics:
            cost = size(_FOR_A_STEP) + size(packed.text) if packed.text else 0
            looks = [key for _, keys in topics for key in keys]
            self._session.claim([*looks, *map(self._inferred_key, packed.hits)], cost)
        return packed

    def _contenders(self, hits: list[Hit], session: Session) -> list[Hit]:
        """What the brief or a prompt brought leaves its room to others. What an earlier step brought keeps
        its room, so that each step of a kind does not get the next best."""
        fresh = set(unseen(self._gatherer.outlines, hits, session))
        return [hit for hit in hits if hit in fresh or self._inferred_key(hit) in self._memory.had]

    def _inferred_key(self, hit: Hit) -> str:
        return f"inferred:{self._gatherer.outlines.key(hit)}"

    def _topics(self) -> list[tuple[Topic, list[str]]]:
        """Each with the keys that record the look at it. Files not yet judged come first."""
        effects = self._effects
        files, commands = self._memory.files_to_judge(effects), self._memory.commands_to_judge(effects)
        topics = [(topic_of_commands([*commands.values()], effects.request), [*commands])] if commands else []
        for path in sorted(files, key=self._memory.has_judged)[: _MOST_TOPICS - len(topics)]:
            topics.append((topic_of_file(path, effects.written[path], effects.request), [files[path]]))
        return topics

    def _first_topic(self) -> Topic | None:
        effects = self._effects
        if path := next(iter([*effects.written, *effects.read]), None):
            return topic_of_file(path, effects.written.get(path, ""), effects.request)
        return topic_of_commands(effects.commands, effects.request) if effects.commands else None

    def _keys_of_pages(self, rules: Declared) -> list[str]:
        """A page that found no room stays due."""
        return [self._keys[path] for path in rules.packed.paths if path in self._keys]

    def _messages(self) -> list[str]:
        if self._is_index_behind:
            return ["the pages are still being indexed, so a step got only its declared rules"]
        return self._gatherer.searcher.notices()

    def _farewell(self) -> str:
        """Said once, so that silence is not taken for there being no rules."""
        if not self._session or self._memory.room() or SPENT in self._memory.had:
            return ""
        return _ALLOWANCE_IS_SPENT if self._session.claim([SPENT], size(_ALLOWANCE_IS_SPENT)) else ""


def _news(packed: Packed, session: Session, is_later_edit: bool) -> Packed:
    fresh = unseen(packed.outlines, packed.hits, session)
    least = _LEAST_NEW_SHARE_OF_A_LATER_EDIT if is_later_edit else _LEAST_NEW_SHARE
    is_enough = sum(hit.worth for hit in fresh) >= least * sum(hit.worth for hit in packed.hits)
    return packed.only(fresh if is_enough else [])
