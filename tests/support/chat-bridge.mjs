// A stand-in for a chat bridge. It takes messages and slash commands from files, and notes each turn that ends.
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { randomUUID } from 'node:crypto'

export const name = 'chat-bridge'
export const inject = ['agents', 'commands']

export function apply(ctx, { inbox, turns }) {
  const timer = setInterval(() => {
    if (!existsSync(inbox)) return
    const { session, text, source } = JSON.parse(readFileSync(inbox, 'utf8'))
    const agent = ctx.agents.get(session)
    if (text.startsWith('/')) ctx.commands.execute(agent, text, [], new AbortController().signal)
    else agent.followup({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source })
    rmSync(inbox)
  }, 20)
  ctx.effect(() => () => clearInterval(timer))
  ctx.on('session/event', (session, event) => event.type === 'turn/end' && appendFileSync(turns, session.id + '\n'))
}
