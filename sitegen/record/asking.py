"""Putting one case to an evaluator, with retries, until its reply is in hand or given up."""

import asyncio
import time

from sitegen.record.adapters.base import Ask, Reply, elapsed_ms
from sitegen.record.cuts import Cuts
from sitegen.record.failures import Cut, Failure, Lasting, Rejected, Stop, Unreachable
from sitegen.study.model import Case

# Seconds before each retry.
WAITS: tuple[float, ...] = (1, 2, 4, 8)
LONGEST_WAIT = 120


class Unproven(Lasting):
    """A program reported an error, and has answered no other case that could clear it."""


class Asker:
    def __init__(self, answered: list[Case], cuts: Cuts | None) -> None:
        """`answered` are cases to which the evaluator has given an answer before."""
        self.answered = {case.id: case for case in answered}
        self._reached, self._cuts = False, cuts

    async def __call__(self, ask: Ask, case: Case) -> tuple[Reply, float | None]:
        """The evaluator's reply and its `wall_ms`. Raises the last Failure if there is none."""
        began, tries = time.perf_counter(), 0
        if self._cuts:
            self._cuts.before(case)
        while True:
            try:
                reply = await self._attempt(ask, case)
                self._reached, wall_ms = True, elapsed_ms(began)
                if self._cuts:
                    await self._cuts.after(ask, case, reply)
            except Cut:
                raise
            except Failure as failure:
                spent = tries >= (1 if isinstance(failure, Lasting) else len(WAITS))
                if isinstance(failure, Unreachable) and (spent or not self._reached):
                    raise Stop(f"{failure}\nCheck base_url, and that the server is up.") from None
                if spent:
                    raise
                await asyncio.sleep(min(max(WAITS[tries], failure.wait), LONGEST_WAIT))
                tries += 1
            else:
                start_up = reply.start_up_ms
                return reply, None if start_up is None else round(wall_ms - start_up, 3)

    async def _attempt(self, ask: Ask, case: Case) -> Reply:
        try:
            reply = await ask(case.evidence)
        except Rejected as why:
            return Reply({"error": str(why)})
        if not reply.doubtful:
            return reply
        # A program's error may be a dead key or an outage. It is this case's only if another
        # case is answered and this one then fails again.
        other = next((each for each in reversed(self.answered.values()) if each != case), None)
        why_not = ": ".join(str(reply.fields[k]) for k in ("error", "raw") if k in reply.fields)
        if other is None:
            raise Unproven(why_not)
        if (await ask(other.evidence)).doubtful:
            raise Failure(why_not)
        return await ask(case.evidence)
