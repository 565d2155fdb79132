<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
<name>Engramory</name>
<message>
<source>"private" or "social", in lower case</source>
<translation>小写的 "private" 或 "social"</translation>
</message>
<message>
<source>/ {most:# byte|# bytes}</source>
<translation>/ {most:,} 字节</translation>
</message>
<message>
<source>/ {most:# character|# characters}</source>
<translation>/ {most:,} 字符</translation>
</message>
<message>
<source>/ {most:# line|# lines}</source>
<translation>/ {most:,} 行</translation>
</message>
<message>
<source>/ {most} KB</source>
<translation>/ {most} KB</translation>
</message>
<message>
<source>A bridge's</source>
<translation>来自桥接程序</translation>
</message>
<message>
<source>A character needs a name.</source>
<translation>请给角色起个名字。</translation>
</message>
<message>
<source>A character's conversations get only its own notes, {count} in all.</source>
<translation>角色的对话只用它自己的笔记，共 {count} 条。</translation>
</message>
<message>
<source>A character's record stays with that character.</source>
<translation>角色的记录只归这个角色，不能用在别处。</translation>
</message>
<message>
<source>A chat bridge's conversation was given the memory of {name}</source>
<translation>“{name}”的记忆已提供给一个来自桥接程序的对话</translation>
</message>
<message>
<source>A chat bridge's conversation was given your memory</source>
<translation>你的记忆已提供给一个来自桥接程序的对话</translation>
</message>
<message>
<source>A damaged database was set aside, and a new one begun. Move or delete {path} to clear this.</source>
<translation>有个数据库损坏了，已另行存放并新建了一个。移走或删除 {path} 即可消除此提示。</translation>
</message>
<message>
<source>A file's last known version is always kept.</source>
<translation>每个文件的最新版本会一直保留。</translation>
</message>
<message>
<source>A group's</source>
<translation>群聊</translation>
</message>
<message>
<source>A guest's</source>
<translation>有访客</translation>
</message>
<message>
<source>A guest's conversation was given the memory of {name}</source>
<translation>“{name}”的记忆已提供给一个有访客的对话</translation>
</message>
<message>
<source>A guest's conversation was given your memory</source>
<translation>你的记忆已提供给一个有访客的对话</translation>
</message>
<message>
<source>A guest's message came from {source}.</source>
<translation>有访客通过 {source} 发过消息。</translation>
</message>
<message>
<source>A message came from a group chat, through {source}.</source>
<translation>有群聊消息通过 {source} 发来。</translation>
</message>
<message>
<source>A message came from a terminal, an editor, or a bridge that names no speaker.</source>
<translation>有消息来自终端、编辑器，或不标明发言人的桥接程序。</translation>
</message>
<message>
<source>A message came from {source}.</source>
<translation>有消息来自 {source}。</translation>
</message>
<message>
<source>A message came through dsh's web API with no time zone, or from another user.</source>
<translation>有消息通过 dsh 的 Web API 发来，但没带时区，或出自其他用户。</translation>
</message>
<message>
<source>A message could not be recorded, so its speaker is not known.</source>
<translation>有条消息没能记下来，不知道是谁发的。</translation>
</message>
<message>
<source>A message did not say who wrote it.</source>
<translation>有条消息没有标明是谁发的。</translation>
</message>
<message>
<source>A message named its speaker in a way that cannot be read.</source>
<translation>有条消息的发言人标记无法识别。</translation>
</message>
<message>
<source>A new folder, named after the character</source>
<translation>以角色名字命名的新文件夹</translation>
</message>
<message>
<source>A new note needs a description and a type.</source>
<translation>新笔记需要填写描述并选择类型。</translation>
</message>
<message>
<source>A plan can only repeat yearly, so repeat: {value} is ignored.</source>
<translation>约定只支持每年重复，repeat: {value} 不起作用。</translation>
</message>
<message>
<source>A private git repository's address, or a folder</source>
<translation>私有 git 仓库的地址，或一个文件夹</translation>
</message>
<message>
<source>A project's indexes come on top: the largest, in {name}, has about {tokens}.</source>
<translation>项目的索引另计，最大的是 {name}，约 {tokens} 个。</translation>
</message>
<message>
<source>A record needs a title of up to {title} characters and a text of up to {content}.</source>
<translation>记录需要标题（最多 {title} 字）和内容（最多 {content} 字）。</translation>
</message>
<message>
<source>A record that the user did not write needs evidence.</source>
<translation>不是用户亲自写的记录，必须附上依据。</translation>
</message>
<message>
<source>A record that this rests on has changed or expired.</source>
<translation>它依据的某条记录已被修改或已失效。</translation>
</message>
<message>
<source>A restart is needed</source>
<translation>需要重启</translation>
</message>
<message>
<source>A store is a folder of markdown in which an agent keeps what it learns: one small note for each fact, and an index that it loads every time. Engramory shows how full that index is, and which notes the agent can no longer see.</source>
<translation>记忆库就是一个 Markdown 文件夹，智能体把学到的东西记在里面：一件事一条笔记，再加一份每次都会加载的索引。Engramory 会告诉你索引还剩多少空间，哪些笔记智能体已经看不到了。</translation>
</message>
<message>
<source>A to Z</source>
<translation>按字母顺序</translation>
</message>
<message>
<source>About {count:# token|# tokens}</source>
<translation>约 {count:,} 个 token</translation>
</message>
<message>
<source>About {tokens} tokens in each conversation, for the rules, the tools and the global index.</source>
<translation>每个对话约 {tokens} 个 token，用于规则、工具和全局索引。</translation>
</message>
<message>
<source>Accept</source>
<translation>采纳</translation>
</message>
<message>
<source>Active</source>
<translation>生效中</translation>
</message>
<message>
<source>Activity</source>
<translation>当前工作</translation>
</message>
<message>
<source>Add</source>
<translation>添加</translation>
</message>
<message>
<source>Add a character</source>
<translation>添加角色</translation>
</message>
<message>
<source>Add a character…</source>
<translation>添加角色…</translation>
</message>
<message>
<source>Add a folder…</source>
<translation>添加文件夹…</translation>
</message>
<message>
<source>Add a pointer</source>
<translation>添加索引行</translation>
</message>
<message>
<source>Add a project…</source>
<translation>添加项目…</translation>
</message>
<message>
<source>Add a record</source>
<translation>添加记录</translation>
</message>
<message>
<source>Add to .gitignore</source>
<translation>加入 .gitignore</translation>
</message>
<message>
<source>Added</source>
<translation>新增</translation>
</message>
<message>
<source>Added {file}</source>
<translation>新增 {file}</translation>
</message>
<message>
<source>Added:</source>
<translation>新增：</translation>
</message>
<message>
<source>Address</source>
<translation>地址</translation>
</message>
<message>
<source>Add…</source>
<translation>添加…</translation>
</message>
<message>
<source>Agents</source>
<translation>智能体</translation>
</message>
<message>
<source>Agents do not load its index from line {line} on. Connected ones can still recall its notes.</source>
<translation>索引从第 {line} 行起不会加载。已连接的智能体仍能想起其中的笔记。</translation>
</message>
<message>
<source>Agents do not load what lies past the cap. Connected ones can still recall its notes.</source>
<translation>超出上限的内容不会加载。已连接的智能体仍能想起其中的笔记。</translation>
</message>
<message>
<source>Agents do not see its index from line {line} on.</source>
<translation>索引从第 {line} 行起，智能体就看不到了。</translation>
</message>
<message>
<source>Agents load only this much of an index. The guard refuses a write that would grow it further.</source>
<translation>智能体最多只加载这么多索引内容。再往里加，写入就会被拦截。</translation>
</message>
<message>
<source>Agents miss {count:# note|# notes}.</source>
<translation>有 {count} 条笔记智能体看不到。</translation>
</message>
<message>
<source>Agents on this computer</source>
<translation>这台电脑上的智能体</translation>
</message>
<message>
<source>Agents see {name} again.</source>
<translation>智能体又能看到 {name} 了。</translation>
</message>
<message>
<source>Agents that only you type in</source>
<translation>只有你在用的智能体</translation>
</message>
<message>
<source>Agents there get no memory from Engramory and cannot use its memory tools, and Dream does not listen. The guard and history go on. An agent's own memory, such as Claude Code's, still loads.</source>
<translation>暂停后，项目里的智能体不再从 Engramory 获得记忆，也不能用记忆工具，Dream 也停止学习。防护和历史照常工作。智能体自带的记忆（如 Claude Code 的）仍会加载。</translation>
</message>
<message>
<source>All kinds</source>
<translation>全部类别</translation>
</message>
<message>
<source>All of these files, as they were before this change</source>
<translation>所有这些文件，恢复到这次改动之前</translation>
</message>
<message>
<source>All projects</source>
<translation>全部项目</translation>
</message>
<message>
<source>All records</source>
<translation>全部记录</translation>
</message>
<message>
<source>Also found by</source>
<translation>相关词</translation>
</message>
<message>
<source>Also give it what Claude Code remembers of a project</source>
<translation>同时共享 Claude Code 的项目记忆</translation>
</message>
<message>
<source>Also give it what Gemini CLI remembers of a project</source>
<translation>同时把 Gemini CLI 对项目的记忆提供给它</translation>
</message>
<message>
<source>Also give the others what Claude Code remembers of a project</source>
<translation>也把 Claude Code 对项目的记忆给其他智能体</translation>
</message>
<message>
<source>An agent changed the store in the meantime, so the plan was made again.</source>
<translation>智能体刚刚改动了记忆库，方案已重新生成。</translation>
</message>
<message>
<source>An agent could not save to {name}</source>
<translation>智能体无法保存到 {name}</translation>
</message>
<message>
<source>An agent gets up to five records that relate to your message. No model is called for this.</source>
<translation>智能体最多会收到五条与你的消息相关的记录，这一步不调用模型。</translation>
</message>
<message>
<source>An agent or an editor</source>
<translation>某个智能体或编辑器</translation>
</message>
<message>
<source>An agent's own memory folder cannot be withheld, because the agent loads it by itself. This applies to {agents}.</source>
<translation>{agents} 会自行加载自带的记忆文件夹，这部分记忆无法对访客隐藏。</translation>
</message>
<message>
<source>An earlier version of Engramory Desktop is still running. To restart it, quit it from its tray menu, and start it again.</source>
<translation>旧版本的 Engramory Desktop 仍在运行。请从托盘菜单退出它，然后重新启动。</translation>
</message>
<message>
<source>Another OpenAI-compatible one</source>
<translation>其他兼容 OpenAI 的服务商</translation>
</message>
<message>
<source>Another folder…</source>
<translation>其他文件夹…</translation>
</message>
<message>
<source>Another sync is still running. Try again in a moment.</source>
<translation>另一次同步仍在进行。请稍后再试。</translation>
</message>
<message>
<source>Any other agent</source>
<translation>其他智能体</translation>
</message>
<message>
<source>Any status</source>
<translation>全部状态</translation>
</message>
<message>
<source>Apply</source>
<translation>应用</translation>
</message>
<message>
<source>Archive</source>
<translation>归档</translation>
</message>
<message>
<source>Archive old notes…</source>
<translation>归档久未使用的笔记…</translation>
</message>
<message>
<source>Archive the line</source>
<translation>归档这一行</translation>
</message>
<message>
<source>Archive the {count:note|# notes} unused the longest</source>
<translation>归档 {count} 条最久没用的笔记</translation>
</message>
<message>
<source>Archive the {count:user or feedback note|# user and feedback notes} unused the longest</source>
<translation>归档 {count} 条最久没用的“用户”和“反馈”笔记</translation>
</message>
<message>
<source>Archived</source>
<translation>已归档</translation>
</message>
<message>
<source>Archived {name}. Agents are not given what you archive.</source>
<translation>已归档 {name}。你归档的笔记不会再提供给智能体。</translation>
</message>
<message>
<source>Are you the only one who writes in this conversation, or reads it?

It gets your memory from its next message on. If a bridge brings other people into it without saying so, as a group chat can, they can learn what the character knows of you.</source>
<translation>这个对话只有你一个人发言，也只有你能看到吗？

从下一条消息起，它就能获得你的记忆。如果桥接程序把别人带了进来却没有标明（比如群聊），角色知道的你的事，他们也可能问出来。</translation>
</message>
<message>
<source>Ask the model</source>
<translation>询问模型</translation>
</message>
<message>
<source>Automatic</source>
<translation>自动</translation>
</message>
<message>
<source>Automatic follows dsh, then the system.</source>
<translation>选“自动”时，优先跟随 dsh，其次跟随系统。</translation>
</message>
<message>
<source>Back to the summary</source>
<translation>返回说明</translation>
</message>
<message>
<source>Back up and sync</source>
<translation>备份与同步</translation>
</message>
<message>
<source>Back up and sync your memory</source>
<translation>备份并同步你的记忆</translation>
</message>
<message>
<source>Belongs to</source>
<translation>归属</translation>
</message>
<message>
<source>Blocked</source>
<translation>受阻</translation>
</message>
<message>
<source>Body</source>
<translation>正文</translation>
</message>
<message>
<source>Both mean {name}, and not two projects that you joined. To undo a join, give the two folders.</source>
<translation>两个名称指的都是 {name}，不是你关联过的两个项目。要取消关联，请指定那两个文件夹。</translation>
</message>
<message>
<source>Both stores had a {file}, and they differ. The one that moved is now {name}.</source>
<translation>两个记忆库都有 {file}，但内容不同。移过来的那份现在叫 {name}。</translation>
</message>
<message>
<source>Bring back</source>
<translation>恢复</translation>
</message>
<message>
<source>Bring it back</source>
<translation>恢复</translation>
</message>
<message>
<source>Bring them all back</source>
<translation>全部恢复</translation>
</message>
<message>
<source>Called off</source>
<translation>已取消</translation>
</message>
<message>
<source>Cancel</source>
<translation>取消</translation>
</message>
<message>
<source>Cancelled.</source>
<translation>已取消。</translation>
</message>
<message>
<source>Candidate</source>
<translation>待确认</translation>
</message>
<message>
<source>Cases in which it does not apply, one on each line</source>
<translation>哪些情况不适用，每行一条</translation>
</message>
<message>
<source>Changed</source>
<translation>修改</translation>
</message>
<message>
<source>Changed {file}</source>
<translation>修改 {file}</translation>
</message>
<message>
<source>Changes</source>
<translation>改动</translation>
</message>
<message>
<source>Change…</source>
<translation>更改…</translation>
</message>
<message>
<source>Character</source>
<translation>角色</translation>
</message>
<message>
<source>Character: {name}</source>
<translation>角色：{name}</translation>
</message>
<message>
<source>Characters</source>
<translation>角色</translation>
</message>
<message>
<source>Checking…</source>
<translation>正在检查…</translation>
</message>
<message>
<source>Choose a file…</source>
<translation>选择文件…</translation>
</message>
<message>
<source>Choose a folder for the repository</source>
<translation>选择存放仓库的文件夹</translation>
</message>
<message>
<source>Choose a folder in which you talk with this character</source>
<translation>选择你和这个角色聊天时所在的文件夹</translation>
</message>
<message>
<source>Choose a folder that holds memory notes</source>
<translation>选择存放记忆笔记的文件夹</translation>
</message>
<message>
<source>Choose a folder…</source>
<translation>选择文件夹…</translation>
</message>
<message>
<source>Choose a project</source>
<translation>选择项目</translation>
</message>
<message>
<source>Choose a side</source>
<translation>选择保留哪一份</translation>
</message>
<message>
<source>Choose a side…</source>
<translation>选择一方…</translation>
</message>
<message>
<source>Choose dsh's profiles</source>
<translation>选择 dsh profile</translation>
</message>
<message>
<source>Choose or name a rules file</source>
<translation>选择或新建规则文件</translation>
</message>
<message>
<source>Choose the folder for this character's notes</source>
<translation>选择存放这个角色笔记的文件夹</translation>
</message>
<message>
<source>Choose the project that these notes belong to</source>
<translation>选择这些笔记所属的项目</translation>
</message>
<message>
<source>Choose…</source>
<translation>选择…</translation>
</message>
<message>
<source>Claude Code does not take this name for an import. Write @./{name} instead.</source>
<translation>Claude Code 不把这个名字当作导入，请写成 @./{name}。</translation>
</message>
<message>
<source>Claude Code ignores AGENTS.md because {path} exists. To load both, import it there with an @ line.</source>
<translation>因为有 {path}，Claude Code 会忽略 AGENTS.md。想两个都加载，请在那个文件里用 @ 导入它。</translation>
</message>
<message>
<source>Claude Code imports only text files, and does not know this ending.</source>
<translation>Claude Code 只导入文本文件，不认识这个扩展名。</translation>
</message>
<message>
<source>Claude Code loads {lines} lines and {size:,} characters.</source>
<translation>Claude Code 最多加载 {lines} 行、{size:,} 个字符。</translation>
</message>
<message>
<source>Claude Code's own stores hold at most 200 lines and 25,000 characters, whatever is set here.</source>
<translation>不论这里怎么设，Claude Code 自带的记忆库最多只有 200 行、25,000 个字符。</translation>
</message>
<message>
<source>Close</source>
<translation>关闭</translation>
</message>
<message>
<source>Close the preview</source>
<translation>关闭预览</translation>
</message>
<message>
<source>Codex does not load it. Its model is told to search it.</source>
<translation>Codex 不加载它，只让模型在需要时搜索。</translation>
</message>
<message>
<source>Codex keeps {size:,} bytes of its summary: the start and the end.</source>
<translation>Codex 只保留摘要的开头和结尾，共 {size:,} 字节。</translation>
</message>
<message>
<source>Codex loads {size:,} bytes of a project's files in all (project_doc_max_bytes).</source>
<translation>Codex 对项目文件总共只加载 {size:,} 字节（project_doc_max_bytes）。</translation>
</message>
<message>
<source>Codex reads one file in each folder, and {name} comes first.</source>
<translation>Codex 在每个文件夹只读一个文件，{name} 优先。</translation>
</message>
<message>
<source>Codex rewrites these files in the background, and may drop restored text again. To be sure of a fact, ask Codex to remember it.</source>
<translation>Codex 会在后台重写这些文件，恢复的内容可能再次被删掉。想确保某件事被记住，请直接让 Codex 记下。</translation>
</message>
<message>
<source>Compact</source>
<translation>精简</translation>
</message>
<message>
<source>Compact {name}</source>
<translation>精简 {name}</translation>
</message>
<message>
<source>Compacted</source>
<translation>已精简</translation>
</message>
<message>
<source>Compact…</source>
<translation>精简…</translation>
</message>
<message>
<source>Companion mode</source>
<translation>大肥鱼模式</translation>
</message>
<message>
<source>Compare notes</source>
<translation>对比笔记</translation>
</message>
<message>
<source>Compare…</source>
<translation>对比…</translation>
</message>
<message>
<source>Completed</source>
<translation>已完成</translation>
</message>
<message>
<source>Connect</source>
<translation>连接</translation>
</message>
<message>
<source>Connect an agent</source>
<translation>连接智能体</translation>
</message>
<message>
<source>Connect it as a reader, which gets the memory but cannot change it</source>
<translation>以只读方式连接：能获得记忆，但不能修改</translation>
</message>
<message>
<source>Connect {count:# agent|# agents}</source>
<translation>连接 {count} 个智能体</translation>
</message>
<message>
<source>Connect {host}</source>
<translation>连接 {host}</translation>
</message>
<message>
<source>Connect…</source>
<translation>连接…</translation>
</message>
<message>
<source>Conversation</source>
<translation>对话</translation>
</message>
<message>
<source>Conversations with any of these use its memory alone. A preset outranks a profile, and a profile a folder.</source>
<translation>符合任意一项的对话，只使用这个角色的记忆。有冲突时先看预设，再看 profile，最后看文件夹。</translation>
</message>
<message>
<source>Copied</source>
<translation>已复制</translation>
</message>
<message>
<source>Copies versions, counts and the end of the log for a bug report. It includes no notes and no keys.</source>
<translation>复制版本号、统计数字和最近的日志，方便反馈问题。不含笔记和密钥。</translation>
</message>
<message>
<source>Copy diagnostics</source>
<translation>复制诊断信息</translation>
</message>
<message>
<source>Copy the path</source>
<translation>复制路径</translation>
</message>
<message>
<source>Costs</source>
<translation>消耗</translation>
</message>
<message>
<source>Could not create {path}: {cause}.</source>
<translation>无法创建 {path}：{cause}。</translation>
</message>
<message>
<source>Could not write {path}: {cause}.</source>
<translation>无法写入 {path}：{cause}。</translation>
</message>
<message>
<source>Create a project's store…</source>
<translation>创建项目记忆库…</translation>
</message>
<message>
<source>Create the global store</source>
<translation>创建全局记忆库</translation>
</message>
<message>
<source>Created</source>
<translation>创建于</translation>
</message>
<message>
<source>Current</source>
<translation>当前</translation>
</message>
<message>
<source>Cut</source>
<translation>被截断</translation>
</message>
<message>
<source>Date</source>
<translation>日期</translation>
</message>
<message>
<source>Days to keep</source>
<translation>保留天数</translation>
</message>
<message>
<source>Decision</source>
<translation>决定</translation>
</message>
<message>
<source>Delete</source>
<translation>删除</translation>
</message>
<message>
<source>Delete {name}? History is off, so this cannot be undone.</source>
<translation>要删除 {name} 吗？历史已关闭，删除后无法撤销。</translation>
</message>
<message>
<source>Deleted</source>
<translation>删除</translation>
</message>
<message>
<source>Deleted {file}</source>
<translation>删除 {file}</translation>
</message>
<message>
<source>Description</source>
<translation>描述</translation>
</message>
<message>
<source>Diagnostics</source>
<translation>诊断信息</translation>
</message>
<message>
<source>Discard</source>
<translation>放弃</translation>
</message>
<message>
<source>Discard what you have typed?</source>
<translation>要放弃已输入的内容吗？</translation>
</message>
<message>
<source>Disconnect</source>
<translation>断开</translation>
</message>
<message>
<source>Disconnect {host}</source>
<translation>断开 {host}</translation>
</message>
<message>
<source>Disconnect…</source>
<translation>断开…</translation>
</message>
<message>
<source>Dismiss</source>
<translation>忽略</translation>
</message>
<message>
<source>Do not share</source>
<translation>不共享</translation>
</message>
<message>
<source>Don't ask again</source>
<translation>不再提醒</translation>
</message>
<message>
<source>Done</source>
<translation>完成</translation>
</message>
<message>
<source>Dream</source>
<translation>Dream</translation>
</message>
<message>
<source>Dream could not save. Check that the disk has room.</source>
<translation>Dream 无法保存。请检查磁盘是否还有空间。</translation>
</message>
<message>
<source>Dream could not save: {cause}.</source>
<translation>Dream 无法保存：{cause}。</translation>
</message>
<message>
<source>Dream holds its limit of {count} records. Remove some.</source>
<translation>Dream 的记录已达 {count} 条上限。请删除一些。</translation>
</message>
<message>
<source>Dream learns after each turn, and merges records when a project is idle.</source>
<translation>Dream 在每轮对话后学习，在项目空闲时整合记录。</translation>
</message>
<message>
<source>Dream learns nothing until you pick a model. Until then nothing leaves this computer.</source>
<translation>选定模型之前，Dream 不会学习，也不会有任何内容离开本机。</translation>
</message>
<message>
<source>Dream now</source>
<translation>立即整合</translation>
</message>
<message>
<source>Dream now uses this model.</source>
<translation>Dream 已改用这个模型。</translation>
</message>
<message>
<source>Dream now…</source>
<translation>立即整合…</translation>
</message>
<message>
<source>Dream sends your messages to {provider}.</source>
<translation>Dream 会把你的消息发给 {provider}。</translation>
</message>
<message>
<source>Dream's model needs a table [providers.{name}] with a baseUrl.</source>
<translation>Dream 的模型还缺少设置：请添加 [providers.{name}] 并填写 baseUrl。</translation>
</message>
<message>
<source>Dream's record {id} is held back, because it seems to hold a secret ({kind}). Edit or remove it.</source>
<translation>Dream 的记录 {id} 暂未发送，因为它似乎含有机密（{kind}）。请编辑或删除它。</translation>
</message>
<message>
<source>Dream's records cannot be read: {cause}.</source>
<translation>无法读取 Dream 的记录：{cause}。</translation>
</message>
<message>
<source>Dream's records could not be synced. {why}</source>
<translation>无法同步 Dream 的记录。{why}</translation>
</message>
<message>
<source>Drop the line</source>
<translation>去掉这一行</translation>
</message>
<message>
<source>Dropped {count:# item|# items} from the model, because your own words did not back {count:it|them}.</source>
<translation>模型给出的 {count} 项内容没有你的原话作依据，已丢弃。</translation>
</message>
<message>
<source>Due</source>
<translation>近期约定</translation>
</message>
<message>
<source>Each character has its own switch, on its page.</source>
<translation>每个角色另有自己的开关，在角色页面上。</translation>
</message>
<message>
<source>Edit</source>
<translation>编辑</translation>
</message>
<message>
<source>Edit or rename the character…</source>
<translation>编辑或重命名角色…</translation>
</message>
<message>
<source>Edit the character</source>
<translation>编辑角色</translation>
</message>
<message>
<source>Edit the note</source>
<translation>编辑笔记</translation>
</message>
<message>
<source>Edit the record</source>
<translation>编辑记录</translation>
</message>
<message>
<source>Edited by you</source>
<translation>你编辑的</translation>
</message>
<message>
<source>Edit…</source>
<translation>编辑…</translation>
</message>
<message>
<source>Engramory Desktop is already running, but does not answer on {path}.</source>
<translation>Engramory Desktop 已在运行，但 {path} 没有响应。</translation>
</message>
<message>
<source>Engramory Desktop was upgraded, but the earlier version is still running. Restart the app, and then your agents.</source>
<translation>Engramory Desktop 已升级，但旧版本仍在运行。请重启本应用，然后重启各个智能体。</translation>
</message>
<message>
<source>Engramory Desktop's own settings and data are not for agents to write.</source>
<translation>智能体不能修改 Engramory Desktop 自身的设置和数据。</translation>
</message>
<message>
<source>Engramory does not give an index that is a link, or cannot be read.</source>
<translation>索引是链接或无法读取时，Engramory 不会提供它。</translation>
</message>
<message>
<source>Engramory's rules for keeping memory</source>
<translation>Engramory 的记忆规则</translation>
</message>
<message>
<source>Enter opens · Space previews</source>
<translation>回车打开 · 空格预览</translation>
</message>
<message>
<source>Erase</source>
<translation>抹除</translation>
</message>
<message>
<source>Erase the earlier versions from git? This cannot be undone.</source>
<translation>从 git 中抹除旧版本？此操作无法撤销。</translation>
</message>
<message>
<source>Erase {file} from history on this computer? This cannot be undone.</source>
<translation>从这台电脑的历史中抹除 {file}？此操作无法撤销。</translation>
</message>
<message>
<source>Erase…</source>
<translation>抹除…</translation>
</message>
<message>
<source>Every profile gets the memory.</source>
<translation>所有 profile 都能获得记忆。</translation>
</message>
<message>
<source>Every profile, including any that is made later</source>
<translation>所有 profile，包括以后新建的</translation>
</message>
<message>
<source>Every store is hidden</source>
<translation>所有记忆库都已隐藏</translation>
</message>
<message>
<source>Everyone who writes to this character will get its memory again, guests too.</source>
<translation>所有和这个角色聊天的人又都能获得它的记忆，包括访客。</translation>
</message>
<message>
<source>Exceptions</source>
<translation>例外</translation>
</message>
<message>
<source>Expired</source>
<translation>已失效</translation>
</message>
<message>
<source>Feedback</source>
<translation>反馈</translation>
</message>
<message>
<source>File</source>
<translation>文件</translation>
</message>
<message>
<source>Files</source>
<translation>文件</translation>
</message>
<message>
<source>Files such as CLAUDE.md and AGENTS.md. The app keeps their history, and writes them only to undo.</source>
<translation>CLAUDE.md、AGENTS.md 等文件。应用会保存它们的历史，只在撤销时才会改写。</translation>
</message>
<message>
<source>Files that are named like an index but are not one. Add one from a denial on the Agents page.</source>
<translation>与索引同名、其实不是索引的文件。可从“智能体”页的拦截列表里添加。</translation>
</message>
<message>
<source>Filter</source>
<translation>筛选</translation>
</message>
<message>
<source>Find a conversation</source>
<translation>查找对话</translation>
</message>
<message>
<source>Fine</source>
<translation>正常</translation>
</message>
<message>
<source>First seen</source>
<translation>首次记录</translation>
</message>
<message>
<source>Fix all ({count})</source>
<translation>全部修复（{count}）</translation>
</message>
<message>
<source>Fixed</source>
<translation>已修复</translation>
</message>
<message>
<source>Fixed.</source>
<translation>已修复。</translation>
</message>
<message>
<source>Fold {count:# moment|# moments} into the archive, by month</source>
<translation>把 {count} 条经历按月归档</translation>
</message>
<message>
<source>Folder</source>
<translation>文件夹</translation>
</message>
<message>
<source>Folders cannot be listed or searched in this conversation.</source>
<translation>这个对话里不能列出或搜索文件夹。</translation>
</message>
<message>
<source>Folders of notes to show in addition to those that are found automatically.</source>
<translation>除了自动找到的，还要显示哪些笔记文件夹。</translation>
</message>
<message>
<source>Folders to check for a project's store.</source>
<translation>在这些文件夹中查找项目记忆库。</translation>
</message>
<message>
<source>Folders, in any agent</source>
<translation>文件夹（适用于所有智能体）</translation>
</message>
<message>
<source>For all projects</source>
<translation>所有项目通用</translation>
</message>
<message>
<source>For role-play characters. They also remember moments that you shared, your plans and how they have changed, and are told what is due.</source>
<translation>适合角色扮演。角色还会记住你们的经历、你的约定和它自己的变化，也知道哪些约定快到了。</translation>
</message>
<message>
<source>Forget for good</source>
<translation>彻底遗忘</translation>
</message>
<message>
<source>Forget for good…</source>
<translation>彻底遗忘…</translation>
</message>
<message>
<source>Forget {file} for good?</source>
<translation>彻底遗忘 {file}？</translation>
</message>
<message>
<source>Forget {file} for good…</source>
<translation>彻底遗忘 {file}…</translation>
</message>
<message>
<source>Forgotten</source>
<translation>已遗忘</translation>
</message>
<message>
<source>Found {count:# agent|# agents}, and no memory yet</source>
<translation>找到 {count} 个智能体，还没有记忆</translation>
</message>
<message>
<source>Found {notes:# note|# notes} in {stores:# store|# stores}</source>
<translation>在 {stores} 个记忆库里找到 {notes} 条笔记</translation>
</message>
<message>
<source>Found {notes:# note|# notes} in {stores:# store|# stores}, and {agents:# agent|# agents}</source>
<translation>找到 {stores} 个记忆库、{notes} 条笔记和 {agents} 个智能体</translation>
</message>
<message>
<source>From Engramory</source>
<translation>来自 Engramory</translation>
</message>
<message>
<source>From its next start, {host} gets the memory, its tools and the guard as they are set now.</source>
<translation>从下次启动起，{host} 会按当前设置获得记忆、记忆工具和防护。</translation>
</message>
<message>
<source>From its next start, {host} has no memory tools, and its writes are not guarded.</source>
<translation>从下次启动起，{host} 不再有记忆工具，写入也不再受防护。</translation>
</message>
<message>
<source>Gains</source>
<translation>得到</translation>
</message>
<message>
<source>Gemini CLI imports nothing from outside {path}.</source>
<translation>Gemini CLI 不导入 {path} 之外的文件。</translation>
</message>
<message>
<source>Gemini CLI imports only names that start with a Latin letter, a dot or a slash.</source>
<translation>Gemini CLI 只导入以拉丁字母、点或斜杠开头的名字。</translation>
</message>
<message>
<source>General</source>
<translation>通用</translation>
</message>
<message>
<source>Gets memory</source>
<translation>可获得记忆</translation>
</message>
<message>
<source>Gets no memory</source>
<translation>无法获得记忆</translation>
</message>
<message>
<source>Git does not ignore this store, so its notes could be committed. Add it to .gitignore.</source>
<translation>Git 没有忽略这个记忆库，笔记可能被提交。请把它加入 .gitignore。</translation>
</message>
<message>
<source>Git keeps every earlier version, even of what you deleted or forgot for good.</source>
<translation>Git 会保留每个旧版本，包括你已删除或彻底遗忘的内容。</translation>
</message>
<message>
<source>Git tracks {path}, so its files were copied. Remove them with git if nobody else needs them.</source>
<translation>{path} 已纳入 Git 管理，所以文件只是复制了一份。如果别人用不到，请用 git 删除原文件。</translation>
</message>
<message>
<source>Git tracks {path}, so the notes would reach everyone who clones the repository. If you want that, add it to your listed stores first.</source>
<translation>{path} 已纳入 Git 管理，克隆这个仓库的人都会拿到这些笔记。如果确实要这样，请先把它添加到记忆库列表。</translation>
</message>
<message>
<source>Git's history</source>
<translation>Git 的历史</translation>
</message>
<message>
<source>Give records to agents</source>
<translation>把记录提供给智能体</translation>
</message>
<message>
<source>Give the address of a git repository, or a folder.</source>
<translation>请指定 git 仓库的地址或一个文件夹。</translation>
</message>
<message>
<source>Give the variable's name, such as DEEPSEEK_API_KEY, and not the key itself.</source>
<translation>请填写变量的名字（如 DEEPSEEK_API_KEY），而不是密钥本身。</translation>
</message>
<message>
<source>Give {host} what Claude Code remembers of each project? This sends those notes to the vendor of its model. Without them, it misses the project facts that you tell Claude Code, or an agent that shares its notes.</source>
<translation>要把 Claude Code 的各项目记忆共享给 {host} 吗？这些笔记会发给它所用模型的服务商。如果不共享，你跟 Claude Code（或与它共用笔记的智能体）说过的项目情况，它都不会知道。</translation>
</message>
<message>
<source>Global</source>
<translation>全局</translation>
</message>
<message>
<source>Guard not running</source>
<translation>防护未运行</translation>
</message>
<message>
<source>Guard running</source>
<translation>防护运行中</translation>
</message>
<message>
<source>Health</source>
<translation>体检</translation>
</message>
<message>
<source>Hermes cuts a file of more than {size:,} characters, or later with a larger model.</source>
<translation>Hermes 会截断超过 {size:,} 个字符的文件；模型上下文更大时上限更高。</translation>
</message>
<message>
<source>Hermes reads its memory when a conversation starts, so only new conversations get the restored text.</source>
<translation>Hermes 只在对话开始时读取记忆，所以恢复的内容只对新对话生效。</translation>
</message>
<message>
<source>Hermes reads one instruction file, and {name} comes first.</source>
<translation>Hermes 只读一个指令文件，{name} 优先。</translation>
</message>
<message>
<source>Hidden</source>
<translation>已隐藏</translation>
</message>
<message>
<source>Hidden stores</source>
<translation>已隐藏的记忆库</translation>
</message>
<message>
<source>Hidden stores ({count})</source>
<translation>{count} 个隐藏的记忆库</translation>
</message>
<message>
<source>Hide a store from its ⋯ menu. It stays guarded.</source>
<translation>可在记忆库的 ⋯ 菜单中隐藏。隐藏后防护依然有效。</translation>
</message>
<message>
<source>Hide this store</source>
<translation>隐藏此记忆库</translation>
</message>
<message>
<source>Hides what notes say, for a shared screen.</source>
<translation>隐藏笔记内容，适合共享屏幕时使用。</translation>
</message>
<message>
<source>History</source>
<translation>历史</translation>
</message>
<message>
<source>History cannot be used ({path}): {cause}.</source>
<translation>历史功能不可用（{path}）：{cause}。</translation>
</message>
<message>
<source>History does not know the whole store before change {number}.</source>
<translation>历史里没有第 {number} 次改动之前的完整记忆库。</translation>
</message>
<message>
<source>History is switched off, so nothing new is recorded.</source>
<translation>历史功能已关闭，不再记下新的改动。</translation>
</message>
<message>
<source>History is switched off, so what a restore replaces would be lost. Switch it on first.</source>
<translation>历史功能已关闭，恢复时被覆盖的内容会丢失。请先开启。</translation>
</message>
<message>
<source>History knows no move with the ID {number}.</source>
<translation>历史里没有编号为 {number} 的移动操作。</translation>
</message>
<message>
<source>History needs {size} MB, which is over its limit of {limit} MB. It keeps each file's last version, each store's last week and what open alerts need. Raise history.maxMegabytes to clear this notice.</source>
<translation>历史需要 {size} MB，超过了 {limit} MB 的限额。每个文件的最新版本、每个记忆库最近一周的改动，以及未处理的提醒要用到的内容都会保留。调高 history.maxMegabytes 即可消除此提示。</translation>
</message>
<message>
<source>History no longer has {file}. Archive its line instead.</source>
<translation>历史里已经没有 {file} 了。请改为归档它的索引行。</translation>
</message>
<message>
<source>If so, agents in each get the notes of both.</source>
<translation>如果是，关联后两边的智能体都能获得双方的笔记。</translation>
</message>
<message>
<source>If you keep only this one, neither reaches {agents}.</source>
<translation>只保留这条的话，{agents} 两条都收不到。</translation>
</message>
<message>
<source>If you keep only this one, your other projects have neither.</source>
<translation>只保留这条的话，其他项目两条都收不到。</translation>
</message>
<message>
<source>Ignored</source>
<translation>被忽略</translation>
</message>
<message>
<source>Imported</source>
<translation>导入的文件</translation>
</message>
<message>
<source>In Social mode, {agent} gets memory only once you say that you alone use it.</source>
<translation>社交模式下，只有你确认 {agent} 仅自己使用后，它才会得到记忆。</translation>
</message>
<message>
<source>In progress</source>
<translation>进行中</translation>
</message>
<message>
<source>In social mode their conversations count as yours, unless a chat bridge says that a guest is writing.</source>
<translation>社交模式下，这些智能体里的对话都算你本人的，除非桥接程序标明有访客发言。</translation>
</message>
<message>
<source>In social mode, a conversation gets your memory only if you alone have written in it. Conversations that are running keep what they were given.</source>
<translation>社交模式下，只有你一个人发过言的对话才能获得你的记忆。进行中的对话已经拿到的内容不会收回。</translation>
</message>
<message>
<source>In the index</source>
<translation>索引行</translation>
</message>
<message>
<source>In the project's folder</source>
<translation>项目文件夹内</translation>
</message>
<message>
<source>In use</source>
<translation>正在使用</translation>
</message>
<message>
<source>Index</source>
<translation>索引</translation>
</message>
<message>
<source>Index created</source>
<translation>创建了索引</translation>
</message>
<message>
<source>Index deleted</source>
<translation>删除了索引</translation>
</message>
<message>
<source>Index edited</source>
<translation>编辑了索引</translation>
</message>
<message>
<source>Index line changed</source>
<translation>修改了索引行</translation>
</message>
<message>
<source>Index lines that lead to no note move to {file}.</source>
<translation>没有对应笔记的索引行移到 {file}。</translation>
</message>
<message>
<source>Instructions</source>
<translation>指令文件</translation>
</message>
<message>
<source>Instructions for all projects</source>
<translation>所有项目的指令文件</translation>
</message>
<message>
<source>Instructions in {name}</source>
<translation>{name} 的指令文件</translation>
</message>
<message>
<source>Is {one} the same project as {other} on your other machine? {why}</source>
<translation>{one} 和你另一台电脑上的 {other} 是同一个项目吗？{why}</translation>
</message>
<message>
<source>Is {one} the same project as {other}? They have the same first commit, as a fork or a template would.</source>
<translation>{one} 和 {other} 是同一个项目吗？它们的首次提交相同，不过也可能只是分叉仓库，或用了同一个模板。</translation>
</message>
<message>
<source>Is {one} the same project as {other}? They have the same git remote.</source>
<translation>{one} 和 {other} 是同一个项目吗？它们的 git 远程地址相同。</translation>
</message>
<message>
<source>It began before Engramory was connected.</source>
<translation>这个对话在连接 Engramory 之前就开始了。</translation>
</message>
<message>
<source>It belongs to the checkout around this worktree.</source>
<translation>它属于这个工作树外层的仓库。</translation>
</message>
<message>
<source>It cannot be read: {cause}.</source>
<translation>无法读取：{cause}。</translation>
</message>
<message>
<source>It does not exist.</source>
<translation>文件不存在。</translation>
</message>
<message>
<source>It failed: {cause}.</source>
<translation>操作失败：{cause}。</translation>
</message>
<message>
<source>It has a second frontmatter block, whose fields are not read. Merge it into the first.</source>
<translation>有两个文件头，第二个里的字段不会被读取。请把这些字段移到第一个里。</translation>
</message>
<message>
<source>It has been given memory, which anyone who writes here can ask about.</source>
<translation>这个对话已经拿到过记忆，在这里发言的人都可能问出来。</translation>
</message>
<message>
<source>It has no frontmatter.</source>
<translation>它没有头部字段。</translation>
</message>
<message>
<source>It has no known type. Set its type field to user, feedback, project or reference.</source>
<translation>没有可识别的类型。请把 type 字段设为 user、feedback、project 或 reference。</translation>
</message>
<message>
<source>It has no {field} date. Add one, written as 2026-03-05.</source>
<translation>缺少 {field} 日期。请补上，写成 2026-03-05。</translation>
</message>
<message>
<source>It has no {field} field. Add one to its frontmatter.</source>
<translation>缺少 {field} 字段。请在文件头里补上。</translation>
</message>
<message>
<source>It has no “How to apply:” line. Add one that says what to do.</source>
<translation>缺少“怎么用：”一行。请补上该怎么做。</translation>
</message>
<message>
<source>It has no “Why:” line. Add one that gives the reason.</source>
<translation>缺少“为什么：”一行。请补上原因。</translation>
</message>
<message>
<source>It holds git's conflict markers. Compare the two sides and pick one.</source>
<translation>含有 Git 冲突标记。请对比两份内容，保留其中一份。</translation>
</message>
<message>
<source>It holds git's conflict markers. Keep the pointers of both sides.</source>
<translation>含有 Git 冲突标记。请把两边的索引行都保留下来。</translation>
</message>
<message>
<source>It holds only frontmatter or comments, which Claude Code leaves out.</source>
<translation>其中只有 frontmatter 或注释，Claude Code 会略去这些内容。</translation>
</message>
<message>
<source>It holds what looks like a secret ({kind}: {masked}). Revoke that, and save only where it is kept.</source>
<translation>疑似含有密钥（{kind}：{masked}）。请作废这个密钥，笔记里只记它存放在哪里。</translation>
</message>
<message>
<source>It is a conflict copy of {file}, which is gone. Keep the copy, or delete it.</source>
<translation>这是 {file} 的冲突副本，原文件已不存在。请选择保留还是删除。</translation>
</message>
<message>
<source>It is a conflict copy of {file}. Compare the two and pick one.</source>
<translation>这是 {file} 的冲突副本。请对比两份内容，保留其中一份。</translation>
</message>
<message>
<source>It is a conflict copy of {file}. Keep the pointers of both.</source>
<translation>这是 {file} 的冲突副本。请把两边的索引行都保留下来。</translation>
</message>
<message>
<source>It is a link to {path}, which does not exist.</source>
<translation>它是指向 {path} 的链接，而目标不存在。</translation>
</message>
<message>
<source>It is a link to {path}.</source>
<translation>它是指向 {path} 的链接。</translation>
</message>
<message>
<source>It is a link, which is not followed. Put the file itself there.</source>
<translation>这是一个链接，不会读取它指向的内容。请把文件本身放到这里。</translation>
</message>
<message>
<source>It is empty.</source>
<translation>文件是空的。</translation>
</message>
<message>
<source>It is empty. Restore it from History, or delete it and its pointer.</source>
<translation>内容为空。请从历史中恢复，或连同索引行一起删除。</translation>
</message>
<message>
<source>It is larger than {size} MiB, so it is left out of history and not checked. Split or shorten it.</source>
<translation>超过 {size} MiB，不会存入历史，也不做检查。请拆分或缩短。</translation>
</message>
<message>
<source>It is larger than {size} MiB, so its tokens are judged by its size.</source>
<translation>文件超过 {size} MiB，token 数按大小估算。</translation>
</message>
<message>
<source>It is loaded later, when the agent reads a file that matches {paths}.</source>
<translation>等智能体读到匹配 {paths} 的文件时才会加载。</translation>
</message>
<message>
<source>It is missing. History has its last version.</source>
<translation>文件不见了。历史中有它的最后一个版本。</translation>
</message>
<message>
<source>It is not UTF-8, so agents may misread it. Save it as UTF-8.</source>
<translation>编码不是 UTF-8，智能体可能读错。请另存为 UTF-8。</translation>
</message>
<message>
<source>It is not a record's file.</source>
<translation>它不是记录文件。</translation>
</message>
<message>
<source>It is not synced until you answer.</source>
<translation>在你回答之前，它不会同步。</translation>
</message>
<message>
<source>It is over its cap: agents see nothing from line {line} on. Compact it.</source>
<translation>已超出上限：从第 {line} 行起，智能体都看不到。请精简索引。</translation>
</message>
<message>
<source>It is over its cap: agents see nothing from line {line} on. Compact it. Not visible: {notes}</source>
<translation>已超出上限：从第 {line} 行起，智能体都看不到。请精简索引。看不到的笔记：{notes}</translation>
</message>
<message>
<source>It is over its cap: agents see nothing from line {line} on. Nothing more can be moved out of it, so edit it or merge notes.</source>
<translation>已超出上限：从第 {line} 行起，智能体都看不到。已经没有可以移出的内容，请手动编辑索引，或把几条笔记并成一条。</translation>
</message>
<message>
<source>It is the same as {path}, which is loaded only once.</source>
<translation>它与 {path} 相同，只加载一次。</translation>
</message>
<message>
<source>It lies outside the working folder, and you have not allowed such imports in Claude Code.</source>
<translation>它在工作文件夹之外，而你还没有在 Claude Code 中允许这类导入。</translation>
</message>
<message>
<source>It points to {target}, which is gone. Restore it, or archive the line.</source>
<translation>指向的 {target} 已被删除。请恢复它，或归档这一行。</translation>
</message>
<message>
<source>It points to {target}, which is not there. Write it, or archive the line.</source>
<translation>指向的 {target} 不存在。请补写这条笔记，或归档这一行。</translation>
</message>
<message>
<source>It runs in a profile in which other people write.</source>
<translation>它所在的 profile 里也有别人发言。</translation>
</message>
<message>
<source>It was changed meanwhile, and is now at revision {number}.</source>
<translation>这条记录刚被改过，现在是第 {number} 版。</translation>
</message>
<message>
<source>It was given memory before it was closed, and its agent still has that.</source>
<translation>这个对话在停用记忆之前拿到过记忆，智能体仍然记得那些内容。</translation>
</message>
<message>
<source>Its connection is incomplete, or was made when the app had another location or other settings. Repair it by connecting again.</source>
<translation>连接不完整，或者连接之后应用换了位置、改了设置。重新连接即可修复。</translation>
</message>
<message>
<source>Its conversations</source>
<translation>属于它的对话</translation>
</message>
<message>
<source>Its date, {value}, is not one certain day. Write it as 2026-03-05.</source>
<translation>无法确定“{value}”是哪一天。请按 2026-03-05 的格式填写。</translation>
</message>
<message>
<source>Its folder is gone.</source>
<translation>它的文件夹不见了。</translation>
</message>
<message>
<source>Its frontmatter is never closed. Add a line of --- below the last field.</source>
<translation>文件头缺少结束标记。请在最后一个字段下面加一行 ---。</translation>
</message>
<message>
<source>Its frontmatter is not read. Remove what stands above the first ---.</source>
<translation>文件头不会被读取。请删掉第一个 --- 上面的内容。</translation>
</message>
<message>
<source>Its frontmatter is not read: it starts on line {line}, not line 1.</source>
<translation>文件头不会被读取：它从第 {line} 行开始，而不是第 1 行。</translation>
</message>
<message>
<source>Its frontmatter is not read: its lines end in CR alone. Save it with LF or CRLF.</source>
<translation>文件头不会被读取：各行只以 CR 结尾。请改用 LF 或 CRLF 保存。</translation>
</message>
<message>
<source>Its frontmatter is not read: the closing --- is missing.</source>
<translation>文件头不会被读取：缺少结尾的 ---。</translation>
</message>
<message>
<source>Its guests may then get your usual memory too, unless you switch to Social at the top.</source>
<translation>之后它的访客也可能获得你平时的记忆，除非你在窗口顶部切换到社交模式。</translation>
</message>
<message>
<source>Its history has just been started afresh.</source>
<translation>它的历史刚刚已重新开始。</translation>
</message>
<message>
<source>Its layout is not known, so it is not counted.</source>
<translation>不认识它的结构，因此没有统计。</translation>
</message>
<message>
<source>Its line in {file} was rewritten since, so that line was kept.</source>
<translation>它在 {file} 里的那一行后来被改写过，所以保留了该行。</translation>
</message>
<message>
<source>Its messages are marked as yours by {source}.</source>
<translation>{source} 已标明消息是你发的。</translation>
</message>
<message>
<source>Its name differs from {other} only in case, so some systems keep just one of them. Rename it.</source>
<translation>名称与 {other} 只差大小写，有些系统只会保留其中一个。请改名。</translation>
</message>
<message>
<source>Its name is blank, so wikilinks and saves by that name miss it. Write the name again.</source>
<translation>它的名称是空的，按原名称写的双链和保存都找不到它。请重新填写名称。</translation>
</message>
<message>
<source>Its notes so far stay in {path}.</source>
<translation>它已有的笔记仍留在 {path}。</translation>
</message>
<message>
<source>Its own memory</source>
<translation>自带的记忆</translation>
</message>
<message>
<source>Its rules are from another version or other settings. Connect it again to renew them.</source>
<translation>其中的规则来自别的版本或别的设置。重新连接即可更新。</translation>
</message>
<message>
<source>Its scope is neither global nor repo. Make it one of them, or remove it.</source>
<translation>scope 既不是 global 也不是 repo。请改成其中之一，或删掉它。</translation>
</message>
<message>
<source>Its settings cannot be read</source>
<translation>无法读取它的设置</translation>
</message>
<message>
<source>Its settings switch all hooks off ({setting}), so it is not guarded.</source>
<translation>它的设置关闭了所有钩子（{setting}），防护因此不起作用。</translation>
</message>
<message>
<source>Its store</source>
<translation>记忆库</translation>
</message>
<message>
<source>Its {field} date is not one real, certain day. Write it as 2026-03-05.</source>
<translation>{field} 不是有效、明确的日期。请按 2026-03-05 的格式填写。</translation>
</message>
<message>
<source>Its {file} gives no name that a character can have.</source>
<translation>它的 {file} 没有给出可用的角色名。</translation>
</message>
<message>
<source>Its {key} setting.</source>
<translation>其中的 {key} 设置。</translation>
</message>
<message>
<source>K keeps · E edits · U undoes</source>
<translation>K 保留 · E 编辑 · U 撤销</translation>
</message>
<message>
<source>Keep</source>
<translation>保留</translation>
</message>
<message>
<source>Keep Private</source>
<translation>保持专属</translation>
</message>
<message>
<source>Keep all</source>
<translation>全部保留</translation>
</message>
<message>
<source>Keep all notes in</source>
<translation>所有笔记存放到</translation>
</message>
<message>
<source>Keep apart</source>
<translation>不是同一个</translation>
</message>
<message>
<source>Keep both</source>
<translation>两条都保留</translation>
</message>
<message>
<source>Keep both sides</source>
<translation>两边都保留</translation>
</message>
<message>
<source>Keep editing</source>
<translation>继续编辑</translation>
</message>
<message>
<source>Keep history</source>
<translation>保留历史</translation>
</message>
<message>
<source>Keep in history</source>
<translation>留在历史中</translation>
</message>
<message>
<source>Keep one, in Global</source>
<translation>只在全局留一条</translation>
</message>
<message>
<source>Keep the other</source>
<translation>保留另一份</translation>
</message>
<message>
<source>Keep this one</source>
<translation>保留这一份</translation>
</message>
<message>
<source>Keep this one, in Global</source>
<translation>把这条留在全局</translation>
</message>
<message>
<source>Keeps your memory in a private git repository of yours, and the same on each of your computers.</source>
<translation>把记忆保存在你自己的私有 git 仓库里，并让你的每台电脑保持一致。</translation>
</message>
<message>
<source>Kept by Engramory</source>
<translation>由 Engramory 保管</translation>
</message>
<message>
<source>Kept {count:# change|# changes}.</source>
<translation>已保留 {count} 处改动。</translation>
</message>
<message>
<source>Kept “{name}”.</source>
<translation>已保留“{name}”。</translation>
</message>
<message>
<source>Key</source>
<translation>密钥</translation>
</message>
<message>
<source>Key's variable</source>
<translation>密钥环境变量</translation>
</message>
<message>
<source>Kind</source>
<translation>类别</translation>
</message>
<message>
<source>Language</source>
<translation>语言</translation>
</message>
<message>
<source>Last call {time}</source>
<translation>上次调用：{time}</translation>
</message>
<message>
<source>Last day</source>
<translation>有效期至</translation>
</message>
<message>
<source>Last denial {time}</source>
<translation>上次拦截：{time}</translation>
</message>
<message>
<source>Last read</source>
<translation>上次读取</translation>
</message>
<message>
<source>Last recalled</source>
<translation>上次想起</translation>
</message>
<message>
<source>Last synced {time}</source>
<translation>上次同步：{time}</translation>
</message>
<message>
<source>Learn from what I say</source>
<translation>从我说的话里学习</translation>
</message>
<message>
<source>Learned from what you said</source>
<translation>从你的话里学到</translation>
</message>
<message>
<source>Learned {count:# record|# records}.</source>
<translation>学到了 {count} 条记录。</translation>
</message>
<message>
<source>Leave social mode</source>
<translation>退出社交模式</translation>
</message>
<message>
<source>Leave social mode?

Every conversation gets your memory again, including those that other people reach through a chat bridge.</source>
<translation>要退出社交模式吗？

所有对话都会重新获得你的记忆，包括别人通过桥接程序参与的对话。</translation>
</message>
<message>
<source>Leave them as they are</source>
<translation>保持原样</translation>
</message>
<message>
<source>Lesson</source>
<translation>经验</translation>
</message>
<message>
<source>Line {line} of {file} could not follow. Check it.</source>
<translation>{file} 第 {line} 行未能同步更新，请检查。</translation>
</message>
<message>
<source>Lines after compacting</source>
<translation>精简后的行数</translation>
</message>
<message>
<source>Link</source>
<translation>接入</translation>
</message>
<message>
<source>Linked from</source>
<translation>链接到这里的笔记</translation>
</message>
<message>
<source>Links are brought up to date in {count:# note|# notes}.</source>
<translation>{count} 条笔记里的链接会随之更新。</translation>
</message>
<message>
<source>Link…</source>
<translation>接入…</translation>
</message>
<message>
<source>List models</source>
<translation>列出模型</translation>
</message>
<message>
<source>Lists the app with your other applications.</source>
<translation>在系统的应用菜单里显示本应用。</translation>
</message>
<message>
<source>Loaded at the start</source>
<translation>开始时加载</translation>
</message>
<message>
<source>Looking for stores…</source>
<translation>正在查找记忆库…</translation>
</message>
<message>
<source>MMMM yyyy</source>
<translation>yyyy年M月</translation>
</message>
<message>
<source>Made {count:# merge|# merges}.</source>
<translation>完成了 {count} 项整合。</translation>
</message>
<message>
<source>Make a reader</source>
<translation>设为只读</translation>
</message>
<message>
<source>Make a writer</source>
<translation>设为可写</translation>
</message>
<message>
<source>Make {name} private?

Everyone who writes to this character gets its memory again, guests too.</source>
<translation>要让“{name}”退出社交模式吗？

所有和这个角色聊天的人又都能获得它的记忆，包括访客。</translation>
</message>
<message>
<source>Make {path} a separate project again</source>
<translation>取消与 {path} 的关联</translation>
</message>
<message>
<source>Making a plan…</source>
<translation>正在生成方案…</translation>
</message>
<message>
<source>Maximum bytes</source>
<translation>字节数上限</translation>
</message>
<message>
<source>Maximum calls a day</source>
<translation>每天最多调用次数</translation>
</message>
<message>
<source>Maximum lines</source>
<translation>行数上限</translation>
</message>
<message>
<source>Maximum size in megabytes</source>
<translation>最多占用（MB）</translation>
</message>
<message>
<source>Memory access</source>
<translation>记忆权限</translation>
</message>
<message>
<source>Memory is closed in this conversation.</source>
<translation>这个对话不能使用记忆。</translation>
</message>
<message>
<source>Menu entry</source>
<translation>应用菜单项</translation>
</message>
<message>
<source>Merge</source>
<translation>合并</translation>
</message>
<message>
<source>Merge the stores of {project}?</source>
<translation>合并 {project} 的记忆库？</translation>
</message>
<message>
<source>Merged by Dream</source>
<translation>由 Dream 整合</translation>
</message>
<message>
<source>Merge…</source>
<translation>合并…</translation>
</message>
<message>
<source>Merging</source>
<translation>整合</translation>
</message>
<message>
<source>Model</source>
<translation>模型</translation>
</message>
<message>
<source>Modes</source>
<translation>模式</translation>
</message>
<message>
<source>Moments</source>
<translation>经历</translation>
</message>
<message>
<source>More for this record</source>
<translation>这条记录的更多操作</translation>
</message>
<message>
<source>More for this store</source>
<translation>这个记忆库的更多操作</translation>
</message>
<message>
<source>Move above the cut</source>
<translation>移到上限以内</translation>
</message>
<message>
<source>Move the notes</source>
<translation>移动笔记</translation>
</message>
<message>
<source>Move the text of {count:# long line or passage|# long lines or passages} into notes</source>
<translation>把 {count} 处过长的行或段落移入笔记</translation>
</message>
<message>
<source>Move to a project…</source>
<translation>移到某个项目…</translation>
</message>
<message>
<source>Move to another store</source>
<translation>移到其他记忆库</translation>
</message>
<message>
<source>Move to the archive</source>
<translation>归档</translation>
</message>
<message>
<source>Move to {project}</source>
<translation>移到 {project}</translation>
</message>
<message>
<source>Moved</source>
<translation>已移动</translation>
</message>
<message>
<source>Name</source>
<translation>名字</translation>
</message>
<message>
<source>Name the model.</source>
<translation>请填写模型名称。</translation>
</message>
<message>
<source>Names only</source>
<translation>只显示名称</translation>
</message>
<message>
<source>Near the cap</source>
<translation>接近上限</translation>
</message>
<message>
<source>Needs fixing</source>
<translation>设置有误</translation>
</message>
<message>
<source>Never recall</source>
<translation>不再提供给智能体</translation>
</message>
<message>
<source>New conversations are not observed, because the limit of {count:# conversation|# conversations} (maxSessions) has been reached.</source>
<translation>对话数已达 {count} 个的上限（maxSessions），不再从新对话中学习。</translation>
</message>
<message>
<source>New note</source>
<translation>新建笔记</translation>
</message>
<message>
<source>Newer</source>
<translation>上一页</translation>
</message>
<message>
<source>Newest first</source>
<translation>最新的在前</translation>
</message>
<message>
<source>No agent gains or loses a note.</source>
<translation>各智能体能看到的笔记不变。</translation>
</message>
<message>
<source>No agent is guarded</source>
<translation>还没有智能体受到防护</translation>
</message>
<message>
<source>No agent is guarded yet.</source>
<translation>还没有为任何智能体开启防护。</translation>
</message>
<message>
<source>No agent is guarded yet. Connect:</source>
<translation>还没有开启防护。连接智能体：</translation>
</message>
<message>
<source>No agent that Engramory knows is installed. Any other can be connected through its rules file.</source>
<translation>没有发现 Engramory 认识的智能体。其他智能体可以通过规则文件连接。</translation>
</message>
<message>
<source>No agent was found on this computer.</source>
<translation>这台电脑上没有找到智能体。</translation>
</message>
<message>
<source>No call yet. It is connected from its next start.</source>
<translation>还没有调用过。重启这个智能体后，连接才会生效。</translation>
</message>
<message>
<source>No conversation is this character's yet. Give it a profile, a preset or a folder.</source>
<translation>这个角色还没有自己的对话。请给它选一个 profile、预设或文件夹。</translation>
</message>
<message>
<source>No conversation matches.</source>
<translation>没有匹配的对话。</translation>
</message>
<message>
<source>No conversation yet.</source>
<translation>还没有对话。</translation>
</message>
<message>
<source>No date</source>
<translation>没有日期</translation>
</message>
<message>
<source>No file of the agent changes.</source>
<translation>不改动智能体的任何文件。</translation>
</message>
<message>
<source>No index</source>
<translation>没有索引</translation>
</message>
<message>
<source>No instruction file was found in your projects.</source>
<translation>你的项目里没有找到指令文件。</translation>
</message>
<message>
<source>No line differs. Only the line endings or a byte order mark may have changed.</source>
<translation>各行内容都相同，可能只是换行符或字节顺序标记变了。</translation>
</message>
<message>
<source>No longer guarded</source>
<translation>已不再拦截</translation>
</message>
<message>
<source>No memory store yet</source>
<translation>还没有记忆库</translation>
</message>
<message>
<source>No model is picked.</source>
<translation>还没有选定模型。</translation>
</message>
<message>
<source>No note matches.</source>
<translation>没有匹配的笔记。</translation>
</message>
<message>
<source>No notes yet. They appear here as your agents save them.</source>
<translation>还没有笔记。智能体保存后会显示在这里。</translation>
</message>
<message>
<source>No one has written in it yet.</source>
<translation>还没有人发言。</translation>
</message>
<message>
<source>No pointer leads to it, and the index has no room for one. Compact the index first.</source>
<translation>索引里没有这条笔记，也放不下新的一行了。请先精简索引。</translation>
</message>
<message>
<source>No pointer leads to it, so only a connected agent may recall it. Add one to the index.</source>
<translation>索引里没有这条笔记，只有已连接的智能体可能想起它。请添加索引行。</translation>
</message>
<message>
<source>No program could open it: {cause}.</source>
<translation>没有程序能打开它：{cause}。</translation>
</message>
<message>
<source>No record matches.</source>
<translation>没有匹配的记录。</translation>
</message>
<message>
<source>No records yet. They appear as you talk to your agents, or when you add one.</source>
<translation>还没有记录。和智能体交谈时会自动出现，也可以手动添加。</translation>
</message>
<message>
<source>No run yet.</source>
<translation>还没有调用过模型。</translation>
</message>
<message>
<source>No store has changed in 30 days</source>
<translation>近 30 天没有记忆库有改动</translation>
</message>
<message>
<source>No text is lost: it moves into notes or the archive. History is off, so there is no undo.</source>
<translation>文字不会丢失，只是移入笔记或归档。历史功能已关闭，因此无法撤销。</translation>
</message>
<message>
<source>No text is lost: it moves into notes or the archive. You can undo this afterwards.</source>
<translation>文字不会丢失，只是移入笔记或归档。之后可以撤销。</translation>
</message>
<message>
<source>None</source>
<translation>无</translation>
</message>
<message>
<source>None yet</source>
<translation>还没有</translation>
</message>
<message>
<source>Not a group</source>
<translation>不是群聊</translation>
</message>
<message>
<source>Not a memory index</source>
<translation>这不是记忆索引</translation>
</message>
<message>
<source>Not all of {path} can be listed, so it was not moved.</source>
<translation>无法列出 {path} 的全部内容，所以没有移动。</translation>
</message>
<message>
<source>Not changed</source>
<translation>未作改动</translation>
</message>
<message>
<source>Not connected</source>
<translation>未连接</translation>
</message>
<message>
<source>Not copied</source>
<translation>未能复制</translation>
</message>
<message>
<source>Not created</source>
<translation>未能创建</translation>
</message>
<message>
<source>Not everything is back</source>
<translation>未能全部恢复</translation>
</message>
<message>
<source>Not found</source>
<translation>未找到</translation>
</message>
<message>
<source>Not here yet</source>
<translation>尚不在本机</translation>
</message>
<message>
<source>Not in use</source>
<translation>尚未使用</translation>
</message>
<message>
<source>Not memory indexes</source>
<translation>不算索引的文件</translation>
</message>
<message>
<source>Not merged</source>
<translation>未能合并</translation>
</message>
<message>
<source>Not moved</source>
<translation>未能移动</translation>
</message>
<message>
<source>Not now</source>
<translation>暂不</translation>
</message>
<message>
<source>Not opened</source>
<translation>未能打开</translation>
</message>
<message>
<source>Not saved</source>
<translation>未能保存</translation>
</message>
<message>
<source>Not synced yet</source>
<translation>尚未同步</translation>
</message>
<message>
<source>Notes</source>
<translation>笔记</translation>
</message>
<message>
<source>Nothing has been denied.</source>
<translation>还没有拦截过任何调用。</translation>
</message>
<message>
<source>Nothing is in social mode, so every conversation gets memory, whoever writes in it.</source>
<translation>目前没有开启社交模式，不论谁发言，每个对话都能获得记忆。</translation>
</message>
<message>
<source>Nothing is loaded</source>
<translation>没有加载任何内容</translation>
</message>
<message>
<source>Nothing is recorded yet.</source>
<translation>还没有历史。</translation>
</message>
<message>
<source>Nothing is remembered of agents' calls, because {path} cannot be used: {cause}.</source>
<translation>无法使用 {path}，智能体的调用情况不会保存：{cause}。</translation>
</message>
<message>
<source>Nothing is replaced until you accept this.</source>
<translation>在你采纳之前，原来的记录不会被取代。</translation>
</message>
<message>
<source>Nothing is wrong with this store.</source>
<translation>这个记忆库没有问题。</translation>
</message>
<message>
<source>Nothing to merge.</source>
<translation>没有需要整合的记录。</translation>
</message>
<message>
<source>Nothing to note.</source>
<translation>没有需要记下的内容。</translation>
</message>
<message>
<source>Nothing was changed. {reason}</source>
<translation>没有做任何改动。{reason}</translation>
</message>
<message>
<source>Notifications</source>
<translation>通知</translation>
</message>
<message>
<source>Observing</source>
<translation>学习</translation>
</message>
<message>
<source>Observing and merging</source>
<translation>学习和整合</translation>
</message>
<message>
<source>Offline: its drive or the folder around it is not there. Nothing counts as deleted.</source>
<translation>已离线：找不到所在的磁盘或上级文件夹。笔记不会被当作已删除。</translation>
</message>
<message>
<source>Older</source>
<translation>下一页</translation>
</message>
<message>
<source>Oldest first</source>
<translation>最早的在前</translation>
</message>
<message>
<source>Once connected, agents share one memory. You can disconnect at any time.</source>
<translation>连接后，各个智能体共用一份记忆。随时可以断开。</translation>
</message>
<message>
<source>Once you use this model, the app sends the following to {where}. After each turn, it sends your own new messages (at most 4, of up to 2,000 characters each) and 4 recent records. For merging, it sends up to 64 records. It never sends your notes, your files, or what agents and guests say.</source>
<translation>启用后，会向 {where} 发送这些内容：每轮对话后，发送你本人的新消息（最多 4 条，每条最多 2,000 字）和最近的 4 条记录；整合时，最多发送 64 条记录。你的笔记、文件，以及智能体和访客说的话都不会发送。</translation>
</message>
<message>
<source>One of these two stores lies inside the other, so they cannot be merged.</source>
<translation>这两个记忆库一个套着另一个，无法合并。</translation>
</message>
<message>
<source>Only I write here</source>
<translation>只有我在这里发言</translation>
</message>
<message>
<source>Only I write here…</source>
<translation>只有我在这里发言…</translation>
</message>
<message>
<source>Only an index</source>
<translation>只有索引</translation>
</message>
<message>
<source>Only protected notes and lines that cannot be moved remain. To make room, edit the index or merge notes.</source>
<translation>只剩受保护的笔记和无法移动的行了。要腾出空间，请手动编辑索引，或把几条笔记并成一条。</translation>
</message>
<message>
<source>Only protected notes remain. They are archived only if you choose that.</source>
<translation>只剩受保护的笔记了。除非你主动选择，否则不会归档。</translation>
</message>
<message>
<source>Only regular files of up to {size} MiB are taken.</source>
<translation>只接收不超过 {size} MiB 的普通文件。</translation>
</message>
<message>
<source>Only some of the stores were merged into this one.</source>
<translation>只有部分记忆库合并到了这里。</translation>
</message>
<message>
<source>Only the first {count} projects were searched for stores.</source>
<translation>只在前 {count} 个项目中查找了记忆库。</translation>
</message>
<message>
<source>Only the first {size} MiB of {index} were read.</source>
<translation>只读取了 {index} 的前 {size} MiB。</translation>
</message>
<message>
<source>Only the index changes. Every note stays where it is.</source>
<translation>只改动索引，笔记都留在原处。</translation>
</message>
<message>
<source>Only the start is shown here.</source>
<translation>这里只显示开头部分。</translation>
</message>
<message>
<source>Only these get the memory: {profiles}.</source>
<translation>只有这些 profile 能获得记忆：{profiles}。</translation>
</message>
<message>
<source>Only you type in this agent.</source>
<translation>这个智能体只有你在用。</translation>
</message>
<message>
<source>Only you write to it. All its conversations get its memory.</source>
<translation>只有你和它聊天，所有对话都能获得它的记忆。</translation>
</message>
<message>
<source>Open</source>
<translation>打开</translation>
</message>
<message>
<source>Open Codex, type /hooks, and approve Engramory's hooks. Until then Codex skips them.</source>
<translation>请打开 Codex，输入 /hooks 并批准 Engramory 的钩子。批准之前 Codex 会跳过它们。</translation>
</message>
<message>
<source>Open Engramory</source>
<translation>打开 Engramory</translation>
</message>
<message>
<source>Open the folder</source>
<translation>打开文件夹</translation>
</message>
<message>
<source>Open the index</source>
<translation>打开索引</translation>
</message>
<message>
<source>Open the settings file</source>
<translation>打开设置文件</translation>
</message>
<message>
<source>OpenClaw keeps its start and its end, and adds a digest of the rules between them, which is not counted.</source>
<translation>OpenClaw 只保留开头和结尾，再附上中间规则的摘录（摘录未计入）。</translation>
</message>
<message>
<source>OpenClaw may leave out a MEMORY.md that was changed from outside. Start a new conversation there, and check that it still remembers.</source>
<translation>OpenClaw 可能不加载被外部改动过的 MEMORY.md。请在那里新开一个对话，确认它仍然记得。</translation>
</message>
<message>
<source>OpenClaw's files share one limit (bootstrapTotalMaxChars).</source>
<translation>OpenClaw 的所有文件共用一个上限（bootstrapTotalMaxChars）。</translation>
</message>
<message>
<source>OpenCode fetches this address when it starts, so its tokens are not counted.</source>
<translation>OpenCode 启动时才读取这个网址，因此未计入它的 token。</translation>
</message>
<message>
<source>OpenCode reads this only if there is no {path}.</source>
<translation>只有在没有 {path} 时，OpenCode 才会读取此文件。</translation>
</message>
<message>
<source>Optional: an environment variable that holds the key</source>
<translation>可选：改从这个环境变量读取密钥</translation>
</message>
<message>
<source>Other files</source>
<translation>其他文件</translation>
</message>
<message>
<source>Other machines kept pushing first. Nothing is lost. Sync again in a moment.</source>
<translation>其他电脑一直抢先推送。没有丢失任何内容。请稍后重新同步。</translation>
</message>
<message>
<source>Other people write here</source>
<translation>有别人在这里发言</translation>
</message>
<message>
<source>Other people write in {profile}</source>
<translation>有别人在 {profile} 里发言</translation>
</message>
<message>
<source>Other people write to it too. Only conversations that are yours alone get its memory.</source>
<translation>别人也会和它聊天。只有你单独参与的对话才能获得它的记忆。</translation>
</message>
<message>
<source>Over the cap</source>
<translation>超出上限</translation>
</message>
<message>
<source>Own memory</source>
<translation>自带记忆</translation>
</message>
<message>
<source>Pause a project…</source>
<translation>暂停项目…</translation>
</message>
<message>
<source>Pause this project</source>
<translation>暂停此项目</translation>
</message>
<message>
<source>Paused</source>
<translation>已暂停</translation>
</message>
<message>
<source>Paused projects</source>
<translation>已暂停的项目</translation>
</message>
<message>
<source>Paused until tomorrow: today's limit of {count:# call|# calls} is reached.</source>
<translation>已达到今天 {count} 次调用的上限，暂停到明天。</translation>
</message>
<message>
<source>Pick a model</source>
<translation>选择模型</translation>
</message>
<message>
<source>Pinned</source>
<translation>指定位置</translation>
</message>
<message>
<source>Planned</source>
<translation>已计划</translation>
</message>
<message>
<source>Points a connected agent to the notes that bear on your message, if they are past the cap, archived or not in the index.</source>
<translation>笔记超出上限、已归档或不在索引里时，只要与你的消息有关，就告诉已连接的智能体。</translation>
</message>
<message>
<source>Preference</source>
<translation>偏好</translation>
</message>
<message>
<source>Preset {name}</source>
<translation>预设 {name}</translation>
</message>
<message>
<source>Preset: {name}</source>
<translation>预设：{name}</translation>
</message>
<message>
<source>Preview</source>
<translation>预览</translation>
</message>
<message>
<source>Private</source>
<translation>专属</translation>
</message>
<message>
<source>Private gives every conversation your memory. Social is for a character that other people can reach: once a guest writes, that conversation gets no memory and cannot open a store with its file tools. It prevents accidents, not attacks: a shell can still read the notes, and some agents load their own memory regardless.</source>
<translation>专属：每个对话都能获得你的记忆。社交：适合别人也能找它聊天的角色；一旦有访客发言，那个对话就无法获得记忆，也不能用文件工具打开记忆库。这只能防止无意泄露，防不了蓄意攻击：命令行仍能读取笔记，有些智能体也总会加载自带的记忆。</translation>
</message>
<message>
<source>Procedure</source>
<translation>流程</translation>
</message>
<message>
<source>Profile {name}</source>
<translation>Profile {name}</translation>
</message>
<message>
<source>Profile: {name}</source>
<translation>Profile：{name}</translation>
</message>
<message>
<source>Project</source>
<translation>项目</translation>
</message>
<message>
<source>Project fact</source>
<translation>项目信息</translation>
</message>
<message>
<source>Projects</source>
<translation>项目</translation>
</message>
<message>
<source>Proposed {count:# merge|# merges}.</source>
<translation>提出了 {count} 项整合建议。</translation>
</message>
<message>
<source>Provider</source>
<translation>服务商</translation>
</message>
<message>
<source>Put in the index</source>
<translation>加入索引</translation>
</message>
<message>
<source>Quit</source>
<translation>退出</translation>
</message>
<message>
<source>Reader</source>
<translation>只读</translation>
</message>
<message>
<source>Reasoning</source>
<translation>推理强度</translation>
</message>
<message>
<source>Recall notes</source>
<translation>想起未加载的笔记</translation>
</message>
<message>
<source>Recent conversations</source>
<translation>最近的对话</translation>
</message>
<message>
<source>Recent denials</source>
<translation>最近的拦截</translation>
</message>
<message>
<source>Recent notes</source>
<translation>最近的笔记</translation>
</message>
<message>
<source>Records</source>
<translation>记录</translation>
</message>
<message>
<source>Records changed while the model worked, so its answer was set aside.</source>
<translation>模型处理期间记录有变动，这次的结果没有采用。</translation>
</message>
<message>
<source>Records every change to every store, on this computer only. Without it there is no undo and no loss alert.</source>
<translation>记下各个记忆库的每次改动，只保存在本机。关闭后无法撤销，记忆丢失时也不会提醒。</translation>
</message>
<message>
<source>Records stay, and nothing more is sent.</source>
<translation>已有的记录会保留，之后不再发送任何内容。</translation>
</message>
<message>
<source>Reference</source>
<translation>参考</translation>
</message>
<message>
<source>Reject</source>
<translation>不采纳</translation>
</message>
<message>
<source>Rejected</source>
<translation>未采纳</translation>
</message>
<message>
<source>Remove</source>
<translation>删除</translation>
</message>
<message>
<source>Remove everywhere</source>
<translation>在所有电脑上删除</translation>
</message>
<message>
<source>Remove everywhere…</source>
<translation>在所有电脑上删除…</translation>
</message>
<message>
<source>Remove for good…</source>
<translation>彻底删除…</translation>
</message>
<message>
<source>Remove from the list (keeps the files)</source>
<translation>从列表移除（保留文件）</translation>
</message>
<message>
<source>Remove it on your other machines too?

Each of them keeps it in its history.</source>
<translation>在你的其他电脑上也删除吗？

每台电脑都会把它留在自己的历史中。</translation>
</message>
<message>
<source>Remove the character (keeps its notes)…</source>
<translation>移除角色（保留笔记）…</translation>
</message>
<message>
<source>Remove the mark</source>
<translation>取消标记</translation>
</message>
<message>
<source>Remove {count:# repeated, dead or spare line|# repeated, dead or spare lines}</source>
<translation>去掉 {count} 行重复、失效或多余的内容</translation>
</message>
<message>
<source>Remove {name}?

Its notes stay in {path}. Its conversations become ordinary ones, and get your usual memory.</source>
<translation>要移除“{name}”吗？

它的笔记仍留在 {path}。它的对话会变回普通对话，改用你平时的记忆。</translation>
</message>
<message>
<source>Remove {path} from this list</source>
<translation>从此列表移除 {path}</translation>
</message>
<message>
<source>Remove “{title}” for good? This cannot be undone.</source>
<translation>彻底删除“{title}”？此操作无法撤销。</translation>
</message>
<message>
<source>Removed</source>
<translation>删除</translation>
</message>
<message>
<source>Removed:</source>
<translation>删除：</translation>
</message>
<message>
<source>Remove…</source>
<translation>移除…</translation>
</message>
<message>
<source>Repair</source>
<translation>修复</translation>
</message>
<message>
<source>Repair the connection to {host}</source>
<translation>修复与 {host} 的连接</translation>
</message>
<message>
<source>Repair…</source>
<translation>修复…</translation>
</message>
<message>
<source>Replaced</source>
<translation>已被取代</translation>
</message>
<message>
<source>Repository</source>
<translation>仓库</translation>
</message>
<message>
<source>Restore the note</source>
<translation>恢复笔记</translation>
</message>
<message>
<source>Restored</source>
<translation>已恢复</translation>
</message>
<message>
<source>Restore…</source>
<translation>恢复…</translation>
</message>
<message>
<source>Resume</source>
<translation>取消暂停</translation>
</message>
<message>
<source>Resume this project</source>
<translation>取消暂停此项目</translation>
</message>
<message>
<source>Review</source>
<translation>回顾</translation>
</message>
<message>
<source>Revoke</source>
<translation>作废</translation>
</message>
<message>
<source>Revoked</source>
<translation>已作废</translation>
</message>
<message>
<source>Rule</source>
<translation>规则</translation>
</message>
<message>
<source>Rules file</source>
<translation>规则文件</translation>
</message>
<message>
<source>Runs</source>
<translation>调用日志</translation>
</message>
<message>
<source>Runs the dsh-engramory plugin</source>
<translation>装有 dsh-engramory 插件</translation>
</message>
<message>
<source>Same project</source>
<translation>是同一个项目</translation>
</message>
<message>
<source>Save</source>
<translation>保存</translation>
</message>
<message>
<source>Saved in the keyring. Leave empty to keep the saved key.</source>
<translation>密钥已存入系统钥匙串。留空则继续使用。</translation>
</message>
<message>
<source>Scope</source>
<translation>范围</translation>
</message>
<message>
<source>Search</source>
<translation>搜索</translation>
</message>
<message>
<source>Search all notes</source>
<translation>搜索全部笔记</translation>
</message>
<message>
<source>Search cannot be used: {cause}.</source>
<translation>搜索不可用：{cause}。</translation>
</message>
<message>
<source>Search results</source>
<translation>搜索结果</translation>
</message>
<message>
<source>Select a change to see it, or to undo it.</source>
<translation>选择一次改动来查看或撤销。</translation>
</message>
<message>
<source>Select a file to read it here.</source>
<translation>选择一个文件，在这里阅读。</translation>
</message>
<message>
<source>Select a note to read it here.</source>
<translation>选择一条笔记，即可在这里阅读。</translation>
</message>
<message>
<source>Select a record to read it.</source>
<translation>选择一条记录来查看。</translation>
</message>
<message>
<source>Self</source>
<translation>我自己</translation>
</message>
<message>
<source>Sends</source>
<translation>发送</translation>
</message>
<message>
<source>Separated by commas</source>
<translation>用逗号分隔</translation>
</message>
<message>
<source>Set up…</source>
<translation>设置…</translation>
</message>
<message>
<source>Setting</source>
<translation>设置</translation>
</message>
<message>
<source>Settings</source>
<translation>设置</translation>
</message>
<message>
<source>Settings…</source>
<translation>设置…</translation>
</message>
<message>
<source>Setup is unfinished for {agents}</source>
<translation>{agents} 的设置尚未完成</translation>
</message>
<message>
<source>Share</source>
<translation>共享</translation>
</message>
<message>
<source>Share Claude Code's memory with {host}</source>
<translation>与 {host} 共享 Claude Code 的记忆</translation>
</message>
<message>
<source>Share Gemini CLI's memory with {host}</source>
<translation>与 {host} 共享 Gemini CLI 的记忆</translation>
</message>
<message>
<source>Show</source>
<translation>查看</translation>
</message>
<message>
<source>Show dismissed ({count})</source>
<translation>显示已忽略的（{count}）</translation>
</message>
<message>
<source>Show in its store</source>
<translation>在记忆库中显示</translation>
</message>
<message>
<source>Show more ({count})</source>
<translation>显示更多（{count}）</translation>
</message>
<message>
<source>Show the changes</source>
<translation>查看改动</translation>
</message>
<message>
<source>Show the text</source>
<translation>查看内容</translation>
</message>
<message>
<source>Show the whole change</source>
<translation>查看完整改动</translation>
</message>
<message>
<source>Size after compacting</source>
<translation>精简后的大小</translation>
</message>
<message>
<source>Social</source>
<translation>社交</translation>
</message>
<message>
<source>Social mode</source>
<translation>社交模式</translation>
</message>
<message>
<source>Social mode: guests get no memory</source>
<translation>社交模式：访客无法获得记忆</translation>
</message>
<message>
<source>Social mode: {count:# closed conversation still holds|# closed conversations still hold} memory</source>
<translation>社交模式：{count} 个已停用记忆的对话仍留有之前的记忆</translation>
</message>
<message>
<source>Something needs your attention in the window</source>
<translation>有问题需要处理，请打开窗口</translation>
</message>
<message>
<source>Sort</source>
<translation>排序</translation>
</message>
<message>
<source>Start Engramory at login</source>
<translation>登录时启动 Engramory</translation>
</message>
<message>
<source>Start afresh</source>
<translation>重新开始</translation>
</message>
<message>
<source>Start afresh…</source>
<translation>重新开始…</translation>
</message>
<message>
<source>Start at login</source>
<translation>登录时启动</translation>
</message>
<message>
<source>Start at login was not changed: {cause}.</source>
<translation>未能更改“登录时启动”：{cause}。</translation>
</message>
<message>
<source>Start syncing</source>
<translation>开始同步</translation>
</message>
<message>
<source>Status</source>
<translation>状态</translation>
</message>
<message>
<source>Stay social</source>
<translation>保持社交</translation>
</message>
<message>
<source>Stays here: {why}</source>
<translation>留在本机：{why}</translation>
</message>
<message>
<source>Stop hiding</source>
<translation>取消隐藏</translation>
</message>
<message>
<source>Stop syncing</source>
<translation>停止同步</translation>
</message>
<message>
<source>Stop using models</source>
<translation>停用模型</translation>
</message>
<message>
<source>Stores</source>
<translation>记忆库</translation>
</message>
<message>
<source>Stores and projects</source>
<translation>记忆库与项目</translation>
</message>
<message>
<source>Stranded</source>
<translation>找不到项目</translation>
</message>
<message>
<source>Such as {day}. Empty: no end (a week for an activity)</source>
<translation>例如 {day}。留空则长期有效（“当前工作”为一周）</translation>
</message>
<message>
<source>Suggestions</source>
<translation>建议</translation>
</message>
<message>
<source>Switch it on</source>
<translation>开启</translation>
</message>
<message>
<source>Switch off</source>
<translation>关闭同步</translation>
</message>
<message>
<source>Switch off…</source>
<translation>关闭…</translation>
</message>
<message>
<source>Switch sync off?

Your stores and the repository stay as they are.</source>
<translation>关闭同步？

记忆库和仓库都保持原样。</translation>
</message>
<message>
<source>Switch to Social</source>
<translation>切换到社交模式</translation>
</message>
<message>
<source>Switch to Social is in the window and the tray's menu.</source>
<translation>可在窗口或托盘菜单里一键切换到社交模式。</translation>
</message>
<message>
<source>Switch {name} to Social</source>
<translation>把“{name}”切换到社交模式</translation>
</message>
<message>
<source>Switches</source>
<translation>开关</translation>
</message>
<message>
<source>Sync</source>
<translation>同步</translation>
</message>
<message>
<source>Sync cannot use the app's files in {path}: {cause}. Check that the disk has room, and sync again.</source>
<translation>同步无法使用 {path} 中的应用文件：{cause}。请检查磁盘空间，然后重新同步。</translation>
</message>
<message>
<source>Sync holds no loss back in {path}. `engramory sync` shows what it holds.</source>
<translation>{path} 中没有被同步扣下的丢失。运行 `engramory sync` 可查看扣下了什么。</translation>
</message>
<message>
<source>Sync holds this back from your other machines.</source>
<translation>同步暂未把这一改动发给你的其他电脑。</translation>
</message>
<message>
<source>Sync holds this back. If you dismiss it, your other machines lose it too.</source>
<translation>同步暂未发送这一改动。如果忽略，你的其他电脑也会失去这些内容。</translation>
</message>
<message>
<source>Sync is failing. {why} ({when})</source>
<translation>同步一直失败。{why}（{when}）</translation>
</message>
<message>
<source>Sync is off. `engramory sync setup TARGET` switches it on.</source>
<translation>同步未开启。运行 `engramory sync setup TARGET` 即可开启。</translation>
</message>
<message>
<source>Sync needs git, which was not found. Install git, and put it on the PATH.</source>
<translation>同步需要 git，但没有找到。请安装 git 并把它加入 PATH。</translation>
</message>
<message>
<source>Sync now</source>
<translation>立即同步</translation>
</message>
<message>
<source>Sync takes the note off your other machines too. Git's history still has its text, in the repository and in the app's clone on each machine. To erase that, start the history afresh: in Settings under Sync, or with `engramory sync afresh`.</source>
<translation>同步也会从你的其他电脑上删除这条笔记。但 git 的历史里仍有它的文字，仓库和每台电脑上本应用的克隆都是如此。要抹除它，请让历史重新开始：在“设置”的“同步”中操作，或运行 `engramory sync afresh`。</translation>
</message>
<message>
<source>Syncing…</source>
<translation>正在同步…</translation>
</message>
<message>
<source>Tags</source>
<translation>标签</translation>
</message>
<message>
<source>Take it back</source>
<translation>取消这一步</translation>
</message>
<message>
<source>Taken out of the index</source>
<translation>移出索引</translation>
</message>
<message>
<source>Tells you when memory is lost, an index goes over its cap, or an agent stays unable to save.</source>
<translation>记忆丢失、索引超出上限，或智能体一直无法保存时通知你。</translation>
</message>
<message>
<source>Test</source>
<translation>测试</translation>
</message>
<message>
<source>Text</source>
<translation>内容</translation>
</message>
<message>
<source>Text in {file}</source>
<translation>{file} 中的文字</translation>
</message>
<message>
<source>Text moves out of the index into {count:a new note|# new notes}.</source>
<translation>索引里的文字移到 {count} 条新笔记中。</translation>
</message>
<message>
<source>That address did not answer as an OpenAI-compatible endpoint does.</source>
<translation>这个地址似乎不是兼容 OpenAI 的接口。</translation>
</message>
<message>
<source>That address offers {count:# model|# models}.</source>
<translation>该地址提供 {count} 个模型。</translation>
</message>
<message>
<source>That cannot be done to the record in its present state.</source>
<translation>这条记录现在的状态不允许这样做。</translation>
</message>
<message>
<source>That folder is the store of {other}. Each character needs its own.</source>
<translation>这个文件夹已是“{other}”的记忆库。每个角色都要有自己的记忆库。</translation>
</message>
<message>
<source>That folder is the store {name}. Agents that use it see this character's notes.</source>
<translation>这个文件夹是记忆库“{name}”。使用它的智能体也能看到这个角色的笔记。</translation>
</message>
<message>
<source>That folder overlaps the store {path}, so their notes would mix.</source>
<translation>这个文件夹和记忆库 {path} 一个套着另一个，两边的笔记会混在一起。</translation>
</message>
<message>
<source>That includes {count:# note|# notes} of Claude Code's.</source>
<translation>其中包括 Claude Code 的 {count} 条笔记。</translation>
</message>
<message>
<source>That location is closed in this conversation.</source>
<translation>这个对话不能访问该位置。</translation>
</message>
<message>
<source>That plan is already finished.</source>
<translation>这个方案已经结束了。</translation>
</message>
<message>
<source>That project has just been joined to another, so nothing was changed.</source>
<translation>这个项目刚刚关联到了另一个项目，因此未作改动。</translation>
</message>
<message>
<source>That record has expired.</source>
<translation>这条记录已失效。</translation>
</message>
<message>
<source>That record was removed.</source>
<translation>这条记录已被删除。</translation>
</message>
<message>
<source>That suggestion will not come again.</source>
<translation>这条建议不会再出现。</translation>
</message>
<message>
<source>The History tab shows {count:# more file|# more files} to check.</source>
<translation>另有 {count} 个文件需要检查，见“历史”标签页。</translation>
</message>
<message>
<source>The address must start with http:// or https://, and hold no password or query.</source>
<translation>地址必须以 http:// 或 https:// 开头，且不能包含密码或查询参数。</translation>
</message>
<message>
<source>The app changes the files in {path} only to undo a change.</source>
<translation>应用只在撤销改动时才会改写 {path} 中的文件。</translation>
</message>
<message>
<source>The app is shutting down.</source>
<translation>应用正在退出。</translation>
</message>
<message>
<source>The app starts in the tray, without opening the window.</source>
<translation>启动后只显示托盘图标，不打开窗口。</translation>
</message>
<message>
<source>The app's clone cannot be used. Check that the disk has room, or delete {path} and sync again. Git said: {words}</source>
<translation>应用的克隆无法使用。请检查磁盘空间，或删除 {path} 后重新同步。Git 的提示：{words}</translation>
</message>
<message>
<source>The best {count} matches</source>
<translation>最匹配的 {count} 条</translation>
</message>
<message>
<source>The cap</source>
<translation>上限</translation>
</message>
<message>
<source>The change</source>
<translation>改动内容</translation>
</message>
<message>
<source>The change was undone.</source>
<translation>改动已撤销。</translation>
</message>
<message>
<source>The character {name}</source>
<translation>角色“{name}”</translation>
</message>
<message>
<source>The character {name} gets no memory, because {problem}.</source>
<translation>角色“{name}”无法获得记忆，因为{problem}。</translation>
</message>
<message>
<source>The connection broke off in mid-reply ({detail}).</source>
<translation>回复到一半时连接中断（{detail}）。</translation>
</message>
<message>
<source>The connection to {agents} needs repair.</source>
<translation>与 {agents} 的连接需要修复。</translation>
</message>
<message>
<source>The conversation's own model, if it is on one of your providers</source>
<translation>对话正在用的模型（须来自你设置的服务商）</translation>
</message>
<message>
<source>The conversation's own model, or else {model}</source>
<translation>对话正在用的模型，用不了时改用 {model}</translation>
</message>
<message>
<source>The description goes into the index, which agents load in every conversation.</source>
<translation>描述会写入索引，智能体每次对话都会加载。</translation>
</message>
<message>
<source>The details: why it is so, and how to apply it</source>
<translation>详细说明：原因是什么，该怎么做</translation>
</message>
<message>
<source>The fact, in one line</source>
<translation>用一句话写下要记住的事</translation>
</message>
<message>
<source>The files were restored.</source>
<translation>文件已恢复。</translation>
</message>
<message>
<source>The folder exists. Any notes in it become this character's memory.</source>
<translation>这个文件夹已经存在，里面的笔记会成为这个角色的记忆。</translation>
</message>
<message>
<source>The folder in which the agent starts</source>
<translation>智能体启动时所在的文件夹</translation>
</message>
<message>
<source>The folder {folder} cannot be read, so its notes are missing.</source>
<translation>无法读取文件夹 {folder}，其中的笔记未列出。</translation>
</message>
<message>
<source>The guard cannot listen on {path}: {cause}.</source>
<translation>防护功能无法监听 {path}：{cause}。</translation>
</message>
<message>
<source>The index had no room for everything, so the rest is listed in {file}, to which it points.</source>
<translation>索引放不下全部内容，其余的列在 {file} 里，索引中留有它的链接。</translation>
</message>
<message>
<source>The index is full, and no write has passed since. Open the store to make room.</source>
<translation>索引已满，之后的写入都没有成功。请打开记忆库腾出空间。</translation>
</message>
<message>
<source>The index is full, so only a connected agent may recall this note. Compact the index.</source>
<translation>索引已满，只有已连接的智能体可能想起这条笔记。请精简索引。</translation>
</message>
<message>
<source>The index is nearing its cap.</source>
<translation>索引快到上限了。</translation>
</message>
<message>
<source>The index is over its cap, so agents do not load all of it. Compact it.</source>
<translation>索引超出了上限，智能体加载不全。请精简索引。</translation>
</message>
<message>
<source>The index is over its cap.</source>
<translation>索引超出了上限。</translation>
</message>
<message>
<source>The index line gets shorter for {count:# note|# notes}, and its text moves into the note.</source>
<translation>{count} 条笔记的索引行会缩短，原文移到笔记里。</translation>
</message>
<message>
<source>The index line of “{name}” no longer agrees with the note. Agents load the line.</source>
<translation>“{name}”的索引行与笔记已不一致，而智能体加载的是索引行。</translation>
</message>
<message>
<source>The index line of “{name}” was updated.</source>
<translation>已更新“{name}”的索引行。</translation>
</message>
<message>
<source>The index lost more than half of its text.</source>
<translation>索引丢失了一半以上的内容。</translation>
</message>
<message>
<source>The index of {store} has no room for that ({excess}). Compact it first.</source>
<translation>{store} 的索引放不下了（{excess}）。请先精简。</translation>
</message>
<message>
<source>The index was compacted.</source>
<translation>索引已精简。</translation>
</message>
<message>
<source>The indexes, and each note that an agent opens, go to the vendor of that agent's model.</source>
<translation>索引和智能体打开的每条笔记会发给它所用模型的服务商。</translation>
</message>
<message>
<source>The indexes, and each note that it opens, go to the vendor of {host}'s model.</source>
<translation>索引和它打开的每条笔记会发给 {host} 所用模型的服务商。</translation>
</message>
<message>
<source>The latest calls to the model</source>
<translation>最近的模型调用</translation>
</message>
<message>
<source>The list of projects in {path} cannot be used: {cause}.</source>
<translation>{path} 中的项目列表无法使用：{cause}。</translation>
</message>
<message>
<source>The marked block with the rules for keeping memory is taken out of {file}.</source>
<translation>{file} 里带标记的记忆规则会被移除。</translation>
</message>
<message>
<source>The memory index is already over its cap ({excess}), and the result of this edit cannot be worked out.</source>
<translation>记忆索引已经超出上限（{excess}），而且无法预知这次修改的结果。</translation>
</message>
<message>
<source>The memory that all your agents share.</source>
<translation>你所有智能体共用的记忆。</translation>
</message>
<message>
<source>The menu entry was not changed: {cause}.</source>
<translation>未能更改应用菜单项：{cause}。</translation>
</message>
<message>
<source>The model answers as it should.</source>
<translation>模型回答正常。</translation>
</message>
<message>
<source>The model could not be reached at {detail}.</source>
<translation>连不上模型（{detail}）。</translation>
</message>
<message>
<source>The model did not answer within {count:# second|# seconds}.</source>
<translation>模型在 {count} 秒内没有回答。</translation>
</message>
<message>
<source>The model is sent the 64 newest records that this project or character sees, and proposes merges.</source>
<translation>这个项目或角色能看到的最新 64 条记录会发给模型，由它提出整合建议。</translation>
</message>
<message>
<source>The model is still working on that plan.</source>
<translation>模型还在处理这个方案。</translation>
</message>
<message>
<source>The model is working…</source>
<translation>模型正在处理…</translation>
</message>
<message>
<source>The model spent its tokens on reasoning before it answered. Lower its reasoning effort, or pick another.</source>
<translation>模型还没回答就把 token 用在了推理上。请降低推理强度，或换一个模型。</translation>
</message>
<message>
<source>The model's answer was cut off at the token limit.</source>
<translation>模型的回答因达到 token 上限而被截断。</translation>
</message>
<message>
<source>The model's answer was not the JSON that it was asked for. A larger model may do better.</source>
<translation>模型没有按要求返回 JSON。换更大的模型可能会好些。</translation>
</message>
<message>
<source>The model's own</source>
<translation>模型默认</translation>
</message>
<message>
<source>The note has changed since, or history lacks its sides. Edit it to keep what you want.</source>
<translation>这条笔记后来又有改动，或历史中没有双方的版本。请编辑它，留下你想要的内容。</translation>
</message>
<message>
<source>The note is forgotten for good.</source>
<translation>这条笔记已彻底遗忘。</translation>
</message>
<message>
<source>The note, its line in the index and all its history will be removed. This cannot be undone.</source>
<translation>这条笔记、它的索引行和全部历史都会被删除，无法撤销。</translation>
</message>
<message>
<source>The notes of {count:the other store|# other stores} are moved there. Where two differ, both are kept.</source>
<translation>另外 {count} 个记忆库的笔记会移到那里。同名但内容不同的笔记都会保留。</translation>
</message>
<message>
<source>The notes were moved here from {path}.</source>
<translation>笔记已从 {path} 移到这里。</translation>
</message>
<message>
<source>The other people in {profiles} will get your memory until you turn on social mode.</source>
<translation>开启社交模式之前，{profiles} 里的其他人也会拿到你的记忆。</translation>
</message>
<message>
<source>The other side's</source>
<translation>另一份</translation>
</message>
<message>
<source>The pinned index {path} is relative, so each conversation has its own and none can be listed.</source>
<translation>指定的索引 {path} 是相对路径，每个对话各有一份，因此无法列出。</translation>
</message>
<message>
<source>The pointer on line {line} cannot be moved. Write it as [name](file).</source>
<translation>第 {line} 行的索引行无法移动。请写成 [名称](文件)。</translation>
</message>
<message>
<source>The pointer to {file} is too long to fit above the cut. Shorten it first.</source>
<translation>{file} 的索引行太长，上限以内放不下。请先缩短。</translation>
</message>
<message>
<source>The project {name} has no folder now. Give the folder that it is in.</source>
<translation>项目 {name} 的文件夹已不存在。请指定它现在所在的文件夹。</translation>
</message>
<message>
<source>The project {path} has no memory yet. `engramory init` there makes one.</source>
<translation>项目 {path} 还没有记忆。在该目录运行 `engramory init` 即可创建。</translation>
</message>
<message>
<source>The project's stores</source>
<translation>项目的记忆库</translation>
</message>
<message>
<source>The provider could not answer just now ({detail}).</source>
<translation>服务商暂时无法应答（{detail}）。</translation>
</message>
<message>
<source>The provider refused the key.</source>
<translation>服务商拒绝了这个密钥。</translation>
</message>
<message>
<source>The provider refused the request: {detail}</source>
<translation>服务商拒绝了请求：{detail}</translation>
</message>
<message>
<source>The provider's rate limit or quota is reached.</source>
<translation>请求太频繁，或服务商的额度已用完。</translation>
</message>
<message>
<source>The proxy cannot be used. Its address must begin with http://, https://, socks5:// or socks5h://. Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY.</source>
<translation>无法使用代理。代理地址必须以 http://、https://、socks5:// 或 socks5h:// 开头。请检查 HTTPS_PROXY、HTTP_PROXY 和 ALL_PROXY。</translation>
</message>
<message>
<source>The repository keeps its present files and loses every earlier version, and so does the app's clone on each machine. Sync your other machines first, or text that was removed since they last synced may come back. A git host may keep old versions for a while: to be sure, delete the repository there and create it again, empty.</source>
<translation>仓库保留现有文件，并失去所有旧版本；每台电脑上本应用的克隆也一样。请先同步你的其他电脑，否则它们上次同步之后删去的文字可能会回来。git 托管服务可能还会把旧版本保留一段时间：为保险起见，请在那里删除仓库，再新建一个空的。</translation>
</message>
<message>
<source>The repository must be private: whoever can read it can read your memory, and git keeps every earlier version. Stores that appear later are sent too, and what your other machines have sent arrives here. Characters and Dream's records travel as well, and the records quote what you wrote to your agents. A file that seems to hold a secret is held back. Settings, keys, conversations and history stay on this machine.</source>
<translation>仓库必须是私有的：能读它的人就能读你的记忆，而且 git 会保留每个旧版本。以后出现的记忆库也会发送，你的其他电脑发送的内容会来到这里。角色和 Dream 的记录也会同步，记录中引用了你对智能体说过的话。疑似含有机密的文件不会发送。设置、密钥、对话和历史都留在这台电脑上。</translation>
</message>
<message>
<source>The rules for keeping memory go into a marked block of {file}. An agent that reads the file sends them to its model in every conversation, with the notes that it opens. Its writes are not guarded.</source>
<translation>记忆规则会写入 {file} 里一段带标记的区域。读取此文件的智能体会在每个对话中把规则和它打开的笔记发给模型。它的写入不受防护。</translation>
</message>
<message>
<source>The setting indexPath replaces every project's store, so nothing was moved.</source>
<translation>设置了 indexPath 后，所有项目都改用那一个记忆库，所以没有移动任何内容。</translation>
</message>
<message>
<source>The setting {key} leaves it out.</source>
<translation>{key} 设置排除了它。</translation>
</message>
<message>
<source>The side that you did not keep is in archive/retired/.</source>
<translation>没有保留的一方在 archive/retired/ 中。</translation>
</message>
<message>
<source>The side that you do not keep goes to the archive.</source>
<translation>没有保留的那一份会归档。</translation>
</message>
<message>
<source>The store is already at {path}.</source>
<translation>这个记忆库已经在 {path} 了。</translation>
</message>
<message>
<source>The store was restored.</source>
<translation>记忆库已恢复。</translation>
</message>
<message>
<source>The store's folder was deleted.</source>
<translation>记忆库的文件夹被删除了。</translation>
</message>
<message>
<source>The store's folder was moved or replaced after it was listed.</source>
<translation>记忆库的文件夹在列出之后被移动或替换了。</translation>
</message>
<message>
<source>The stores that your agents make appear here automatically.</source>
<translation>智能体建立的记忆库会自动出现在这里。</translation>
</message>
<message>
<source>The stores were merged into this one.</source>
<translation>各记忆库已合并到这里。</translation>
</message>
<message>
<source>The use of {count:# note|# notes}: the global ones, and those of the project at hand.</source>
<translation>可以使用 {count} 条笔记：全局笔记，以及当前项目的笔记。</translation>
</message>
<message>
<source>The user has paused shared memory in this project.</source>
<translation>用户已暂停这个项目的共享记忆。</translation>
</message>
<message>
<source>The variable {detail} is not set for this app, so there is no key.</source>
<translation>本应用读不到环境变量 {detail}，所以没有密钥可用。</translation>
</message>
<message>
<source>The whole store, as it was before this change</source>
<translation>把整个记忆库恢复到这次改动之前</translation>
</message>
<message>
<source>There are {count} characters here, which is the limit.</source>
<translation>这里已有 {count} 个角色，达到了上限。</translation>
</message>
<message>
<source>There is already a character named {name}.</source>
<translation>已经有一个叫“{name}”的角色了。</translation>
</message>
<message>
<source>There is no agent named {host}. Use one of: {known}.</source>
<translation>没有名为 {host} 的智能体。可用的有：{known}。</translation>
</message>
<message>
<source>There is no character named {name}.</source>
<translation>没有名叫“{name}”的角色。</translation>
</message>
<message>
<source>There is no memory here yet. What the repository has will arrive.</source>
<translation>这里还没有记忆。仓库里的内容会同步过来。</translation>
</message>
<message>
<source>There is no repository at {target}. Check the address, connect its drive, or create the repository, and sync again.</source>
<translation>{target} 处没有仓库。请检查地址、接上它所在的磁盘或创建仓库，然后重新同步。</translation>
</message>
<message>
<source>There is no such plan.</source>
<translation>没有这个方案。</translation>
</message>
<message>
<source>There is no such record.</source>
<translation>没有这条记录。</translation>
</message>
<message>
<source>There is no {file} here for {agent} to load.</source>
<translation>这里没有可供 {agent} 加载的 {file}。</translation>
</message>
<message>
<source>There is no {index} here, so agents load nothing from this store.</source>
<translation>这里没有 {index}，智能体不会从此记忆库加载任何内容。</translation>
</message>
<message>
<source>There is nothing to compact.</source>
<translation>没有可精简的内容。</translation>
</message>
<message>
<source>There is nothing to merge. A store that git tracks, or that lies in a subfolder, stays as it is. Agents are still given it.</source>
<translation>没有可合并的记忆库。已纳入 Git 管理或位于子文件夹的记忆库保持原样，智能体照常能用。</translation>
</message>
<message>
<source>There is too much to list. The files from here on are not counted.</source>
<translation>内容太多，从这里起的文件不再统计。</translation>
</message>
<message>
<source>These agents do not say who is writing. Any that you leave unticked gets no memory.</source>
<translation>这些智能体不会标明是谁在发言。未勾选的将无法获得记忆。</translation>
</message>
<message>
<source>These run the dsh-engramory plugin with settings of their own: {profiles}.</source>
<translation>这些 profile 装有 dsh-engramory 插件，各有自己的设置：{profiles}。</translation>
</message>
<message>
<source>These stores are sent. Untick one to keep it on this computer.</source>
<translation>这些记忆库会被发送。取消勾选，即可让它只留在这台电脑上。</translation>
</message>
<message>
<source>They have the same first commit.</source>
<translation>它们的第一个提交相同。</translation>
</message>
<message>
<source>They have the same git remote.</source>
<translation>它们的 git 远程地址相同。</translation>
</message>
<message>
<source>They have the same name.</source>
<translation>它们的名称相同。</translation>
</message>
<message>
<source>This agent is connected as a reader: it may read the memory, but not write it.</source>
<translation>这个智能体以只读方式连接：可以读取记忆，但不能写入。</translation>
</message>
<message>
<source>This call could not be checked, so it is refused in this conversation.</source>
<translation>无法检查这次调用，所以在这个对话里不予执行。</translation>
</message>
<message>
<source>This call reaches a memory that is not this character's.</source>
<translation>这次调用会触及不属于这个角色的记忆。</translation>
</message>
<message>
<source>This call reaches another character's memory.</source>
<translation>这次调用会访问其他角色的记忆。</translation>
</message>
<message>
<source>This changes only Engramory's part of {paths}.</source>
<translation>只改动 {paths} 中属于 Engramory 的部分。</translation>
</message>
<message>
<source>This character's folder will be made when it saves a note.</source>
<translation>这个角色保存笔记时，会自动建好它的文件夹。</translation>
</message>
<message>
<source>This computer's</source>
<translation>本机的</translation>
</message>
<message>
<source>This computer's name</source>
<translation>这台电脑的名称</translation>
</message>
<message>
<source>This damaged database could not be cleaned. Delete it, as it may hold the note's text.</source>
<translation>这个损坏的数据库无法清理，里面可能还有笔记的文字。请删除它。</translation>
</message>
<message>
<source>This folder cannot be read, so its notes are missing. Check its permissions.</source>
<translation>无法读取这个文件夹，其中的笔记未列出。请检查权限。</translation>
</message>
<message>
<source>This folder cannot be read: {cause}.</source>
<translation>无法读取此文件夹：{cause}。</translation>
</message>
<message>
<source>This folder does not exist. It is shown again as soon as it does.</source>
<translation>这个文件夹不存在。等它出现后会重新显示。</translation>
</message>
<message>
<source>This is a group</source>
<translation>这是群聊</translation>
</message>
<message>
<source>This layout of Codex's memory is unknown. It is searched and recorded, but never changed.</source>
<translation>无法识别 Codex 记忆的这种布局。它可以搜索，也会记入历史，但绝不会被改动。</translation>
</message>
<message>
<source>This line pointed to it, and went too: {line}</source>
<translation>这一行指向它，也一并移除了：{line}</translation>
</message>
<message>
<source>This line repeats line {first}. Drop it.</source>
<translation>这一行与第 {first} 行重复。请去掉。</translation>
</message>
<message>
<source>This project is paused.</source>
<translation>此项目已暂停。</translation>
</message>
<message>
<source>This sends Claude Code's notes to the vendor of {host}'s model. Without it, {host} misses the project facts that you tell Claude Code, or an agent that shares its notes.</source>
<translation>Claude Code 的笔记会发给 {host} 所用模型的服务商。如果不共享，你跟 Claude Code（或与它共用笔记的智能体）说过的项目情况，{host} 都不会知道。</translation>
</message>
<message>
<source>This sends Gemini CLI's notes to the vendor of {host}'s model.</source>
<translation>这会把 Gemini CLI 的笔记发送给 {host} 的模型服务商。</translation>
</message>
<message>
<source>This store holds more than can be listed, so some notes are not shown.</source>
<translation>这个记忆库内容太多，部分笔记没有显示。</translation>
</message>
<message>
<source>This store is hidden from the tray and from notifications, but it is still guarded.</source>
<translation>已隐藏：不在托盘里显示，也不发通知，但防护依然有效。</translation>
</message>
<message>
<source>This store is not used: it is a link to {real}, outside its project.</source>
<translation>这个记忆库没有启用：它是一个链接，指向项目之外的 {real}。</translation>
</message>
<message>
<source>This store is stranded: its project has left {old}, and {agent} gives its notes to another project.</source>
<translation>项目已不在 {old}，{agent} 现在把这些笔记给了另一个项目。</translation>
</message>
<message>
<source>This store is stranded: its project is no longer at {old}, so {agent} does not load it.</source>
<translation>项目已不在 {old}，所以 {agent} 不会再加载这个记忆库。</translation>
</message>
<message>
<source>This store is stranded: its project is no longer at {old}.</source>
<translation>这个记忆库的项目已不在 {old}。</translation>
</message>
<message>
<source>This store's files were deleted. History can bring them back.</source>
<translation>这个记忆库的文件已被删除，可以从历史中恢复。</translation>
</message>
<message>
<source>This store's history has no change {number}.</source>
<translation>这个记忆库的历史里没有第 {number} 次改动。</translation>
</message>
<message>
<source>This store's history has no file {file}.</source>
<translation>这个记忆库的历史里没有文件 {file}。</translation>
</message>
<message>
<source>This system has no keyring that can be used. Put the key into an environment variable, start the app with it, and name that variable here (the setting apiKeyEnv).</source>
<translation>系统里没有可用的钥匙串。请先把密钥设为环境变量再启动应用，然后在这里填写变量名（对应设置项 apiKeyEnv）。</translation>
</message>
<message>
<source>This write would take the memory index past its cap: {excess}.</source>
<translation>这次写入会让记忆索引超出上限：{excess}。</translation>
</message>
<message>
<source>Tick a step to see what it changes.</source>
<translation>勾选一个步骤，即可查看它会改动什么。</translation>
</message>
<message>
<source>Tick at least one profile.</source>
<translation>请至少勾选一个 profile。</translation>
</message>
<message>
<source>Timed out: the drive of this store does not answer.</source>
<translation>已超时：此记忆库所在的磁盘没有响应。</translation>
</message>
<message>
<source>Title</source>
<translation>标题</translation>
</message>
<message>
<source>Tools to search and read notes, which run without asking.</source>
<translation>还有搜索和阅读笔记的工具，使用时无需询问。</translation>
</message>
<message>
<source>Tools to search, save and forget, which run without asking. A guard keeps indexes within the cap.</source>
<translation>还有搜索、保存和遗忘的工具，使用时无需询问。防护会让索引保持在上限以内。</translation>
</message>
<message>
<source>Type</source>
<translation>类型</translation>
</message>
<message>
<source>Unavailable</source>
<translation>不可用</translation>
</message>
<message>
<source>Undid the change to “{name}”.</source>
<translation>已撤销对“{name}”的改动。</translation>
</message>
<message>
<source>Undo</source>
<translation>撤销</translation>
</message>
<message>
<source>Undo the loss in {name}</source>
<translation>恢复 {name} 丢失的记忆</translation>
</message>
<message>
<source>Undo this change</source>
<translation>撤销这次改动</translation>
</message>
<message>
<source>Undone</source>
<translation>已撤销</translation>
</message>
<message>
<source>Unless social mode is on, anyone who writes in a ticked profile gets your memory.</source>
<translation>没开社交模式时，在勾选的 profile 里发言的人都能获得你的记忆。</translation>
</message>
<message>
<source>Untyped</source>
<translation>未分类</translation>
</message>
<message>
<source>Upcoming</source>
<translation>约定</translation>
</message>
<message>
<source>Update the line</source>
<translation>更新索引行</translation>
</message>
<message>
<source>Updated</source>
<translation>更新于</translation>
</message>
<message>
<source>Use in every project</source>
<translation>用于所有项目</translation>
</message>
<message>
<source>Use it anyway</source>
<translation>仍然使用</translation>
</message>
<message>
<source>Use it for</source>
<translation>用于</translation>
</message>
<message>
<source>Use no model</source>
<translation>不用模型</translation>
</message>
<message>
<source>Use this model</source>
<translation>使用这个模型</translation>
</message>
<message>
<source>User</source>
<translation>用户</translation>
</message>
<message>
<source>Vocabulary</source>
<translation>常用说法</translation>
</message>
<message>
<source>Warn above this many bytes</source>
<translation>字节数超过多少时提醒</translation>
</message>
<message>
<source>Warn above this many lines</source>
<translation>行数超过多少时提醒</translation>
</message>
<message>
<source>What agents see here</source>
<translation>智能体在这里看到什么</translation>
</message>
<message>
<source>What connecting changes</source>
<translation>连接会做的改动</translation>
</message>
<message>
<source>What each agent has read before your first word, in order. Tokens are estimates.</source>
<translation>在你开口之前，每个智能体已经按顺序读到的内容。token 数为估算值。</translation>
</message>
<message>
<source>What is synced</source>
<translation>同步的内容</translation>
</message>
<message>
<source>What it has learned from what you say</source>
<translation>从你说的话里学到的内容</translation>
</message>
<message>
<source>What it replaced</source>
<translation>它取代了</translation>
</message>
<message>
<source>What the model gets of {name}</source>
<translation>模型从 {name} 得到的内容</translation>
</message>
<message>
<source>What was lost is back.</source>
<translation>丢失的内容已恢复。</translation>
</message>
<message>
<source>What you do not keep goes to archive/retired/, and you can undo it.</source>
<translation>未保留的笔记会移到 archive/retired/，可以撤销。</translation>
</message>
<message>
<source>What your agents add, change or remove in their memory will show here.</source>
<translation>智能体在记忆里新增、修改或删除的内容会显示在这里。</translation>
</message>
<message>
<source>When the app starts at login, it does not get the variables of your shell. If {variable} is set only there, Dream will have no key. Save the key in the keyring instead, or set the variable for your whole desktop.</source>
<translation>登录时启动的应用读不到你在 shell 里设置的变量。如果 {variable} 只在那里设置，Dream 就没有密钥可用。请改为把密钥存入钥匙串，或为整个桌面会话设置这个变量。</translation>
</message>
<message>
<source>Which agents do only you type in?</source>
<translation>哪些智能体只有你在用？</translation>
</message>
<message>
<source>Which files {agent} loads by itself is not known.</source>
<translation>不清楚 {agent} 自己会加载哪些文件。</translation>
</message>
<message>
<source>Which profiles get the memory and its tools?</source>
<translation>哪些 profile 可以使用记忆和记忆工具？</translation>
</message>
<message>
<source>With these steps the index stays over its cap.</source>
<translation>只做这些步骤，索引仍会超出上限。</translation>
</message>
<message>
<source>With {target}, as {machine}.</source>
<translation>仓库是 {target}，本机名为 {machine}。</translation>
</message>
<message>
<source>Without the steps that were left out, the index stays above its warning level.</source>
<translation>不做未勾选的步骤，索引仍会接近上限。</translation>
</message>
<message>
<source>Would replace</source>
<translation>将会取代</translation>
</message>
<message>
<source>Write the last day in the form 2026-03-05.</source>
<translation>有效期请按 2026-03-05 的格式填写。</translation>
</message>
<message>
<source>Writer</source>
<translation>可写</translation>
</message>
<message>
<source>Writes the rules for keeping memory into a marked block of a file such as AGENTS.md. That agent's writes are not guarded.</source>
<translation>把记忆的使用规则写进 AGENTS.md 等文件，单独占一段并加上标记。防护对这个智能体的写入不起作用。</translation>
</message>
<message>
<source>Written by an agent</source>
<translation>智能体添加</translation>
</message>
<message>
<source>Written by you</source>
<translation>你添加的</translation>
</message>
<message>
<source>You are up to date</source>
<translation>都看完了</translation>
</message>
<message>
<source>You marked it as a group.</source>
<translation>你已把它标为群聊。</translation>
</message>
<message>
<source>You marked it: only you write here.</source>
<translation>你已标记：只有你在这里发言。</translation>
</message>
<message>
<source>You told {agent} not to trust this folder.</source>
<translation>你在 {agent} 中把这个文件夹设为了不信任。</translation>
</message>
<message>
<source>You typed in dsh's own window.</source>
<translation>你是在 dsh 自己的窗口里发的消息。</translation>
</message>
<message>
<source>Your other settings stay, and disconnecting puts each file back.</source>
<translation>你的其他设置保持不变，断开连接后每个文件都会还原。</translation>
</message>
<message>
<source>Your stores and the repository stay as they are.</source>
<translation>记忆库和仓库都保持原样。</translation>
</message>
<message>
<source>Your words</source>
<translation>你的原话</translation>
</message>
<message>
<source>Yours</source>
<translation>你本人</translation>
</message>
<message>
<source>[Only the start of this note is shown.]</source>
<translation>[只显示了这条笔记的开头。]</translation>
</message>
<message>
<source>[[{target}]] matches no note. Correct the name, or write that note.</source>
<translation>[[{target}]] 没有对应的笔记。请改正名称，或补写这条笔记。</translation>
</message>
<message>
<source>[{count:# more line is|# more lines are} not shown.]</source>
<translation>[另有 {count} 行未显示。]</translation>
</message>
<message>
<source>`engramory doctor` lists {count:# more finding|# more findings}.</source>
<translation>另有 {count} 条，可用 `engramory doctor` 列出。</translation>
</message>
<message>
<source>`engramory status` lists {count:# more notice|# more notices}.</source>
<translation>另有 {count} 条，可用 `engramory status` 查看。</translation>
</message>
<message>
<source>`engramory sync status` lists {count} more.</source>
<translation>`engramory sync status` 会列出其余 {count} 项。</translation>
</message>
<message>
<source>a bridge</source>
<translation>桥接程序</translation>
</message>
<message>
<source>a file and a folder have one name.</source>
<translation>有文件与文件夹同名。</translation>
</message>
<message>
<source>a file here has the same name with its accents encoded differently, so rename that.</source>
<translation>这里已有一个同名文件，只是重音符号的编码不同，请给那个文件改名。</translation>
</message>
<message>
<source>a full path</source>
<translation>完整路径</translation>
</message>
<message>
<source>a list of full paths</source>
<translation>一组完整路径</translation>
</message>
<message>
<source>a list of names</source>
<translation>一组名称</translation>
</message>
<message>
<source>a number of 1 or more, without quotes</source>
<translation>不小于 1 且不带引号的数字</translation>
</message>
<message>
<source>a path</source>
<translation>路径</translation>
</message>
<message>
<source>a plain file name</source>
<translation>不含路径的文件名</translation>
</message>
<message>
<source>a program on this computer</source>
<translation>本机的一个程序</translation>
</message>
<message>
<source>a table</source>
<translation>一个表</translation>
</message>
<message>
<source>a table with a provider and a model</source>
<translation>一个含 provider 和 model 的表</translation>
</message>
<message>
<source>an http or https address, with no password or query</source>
<translation>不含密码和查询参数的 http 或 https 地址</translation>
</message>
<message>
<source>and {count} more</source>
<translation>另有 {count} 条</translation>
</message>
<message>
<source>archived</source>
<translation>已归档</translation>
</message>
<message>
<source>d MMM yyyy</source>
<translation>yyyy年M月d日</translation>
</message>
<message>
<source>dsh agent presets</source>
<translation>dsh 智能体预设</translation>
</message>
<message>
<source>dsh has no profile named {name}. It has: {known}.</source>
<translation>dsh 没有名为 {name} 的 profile。现有的是：{known}。</translation>
</message>
<message>
<source>dsh loads {size:,} bytes of instructions in all (maxBytes), and drops the broadest first.</source>
<translation>dsh 总共只加载 {size:,} 字节的指令（maxBytes），先舍弃范围最广的。</translation>
</message>
<message>
<source>dsh profiles</source>
<translation>dsh profile</translation>
</message>
<message>
<source>dsh profiles that are not linked</source>
<translation>尚未接入的 dsh profile</translation>
</message>
<message>
<source>due in {count} days</source>
<translation>还有 {count} 天</translation>
</message>
<message>
<source>due today</source>
<translation>就在今天</translation>
</message>
<message>
<source>due tomorrow</source>
<translation>就在明天</translation>
</message>
<message>
<source>every year</source>
<translation>每年</translation>
</message>
<message>
<source>expired on {day}</source>
<translation>已于 {day} 失效</translation>
</message>
<message>
<source>git cannot be started: {cause}. Install it again.</source>
<translation>无法启动 git：{cause}。请重新安装。</translation>
</message>
<message>
<source>git could not sync with {target}. Check that you may read and write it, and sync again. Git said: {words}</source>
<translation>git 无法与 {target} 同步。请确认你有读写权限，然后重新同步。Git 的提示：{words}</translation>
</message>
<message>
<source>git did not finish in {count} seconds. Check the network, and sync again.</source>
<translation>git 在 {count} 秒内没有完成。请检查网络，然后重新同步。</translation>
</message>
<message>
<source>git does not trust {target}, because it does not seem to be yours, as often on a share or a USB drive. If it is yours, run `git ls-remote {folder}` in a terminal and do as git advises, then sync again.</source>
<translation>git 不信任 {target}，因为它看起来不属于你，这在网络共享或 U 盘上很常见。如果它确实是你的，请在终端运行 `git ls-remote {folder}` 并按 git 的提示操作，然后再次同步。</translation>
</message>
<message>
<source>holds until {day}</source>
<translation>有效期至 {day}</translation>
</message>
<message>
<source>it does not belong to one known project</source>
<translation>它不属于某一个已知的项目</translation>
</message>
<message>
<source>it has another MCP server named {name}, which must be renamed or removed first</source>
<translation>它已有另一个名为 {name} 的 MCP 服务器，需要先改名或移除</translation>
</message>
<message>
<source>it has no setting named {key}</source>
<translation>它没有名为 {key} 的设置项</translation>
</message>
<message>
<source>it is a link out of its project, or lies on a network share</source>
<translation>它是指向项目之外的链接，或位于网络共享上</translation>
</message>
<message>
<source>it is a link, not a regular file.</source>
<translation>它是链接，不是普通文件。</translation>
</message>
<message>
<source>it is another plugin, which must be renamed or removed first</source>
<translation>这是另一个插件，请先将它改名或移除</translation>
</message>
<message>
<source>it is in an agent's own format</source>
<translation>它采用智能体自己的格式</translation>
</message>
<message>
<source>it is larger than {size} MiB.</source>
<translation>它大于 {size} MiB。</translation>
</message>
<message>
<source>it is not a markdown note in a folder that a store may have.</source>
<translation>它不是 Markdown 笔记，或所在的文件夹不属于记忆库。</translation>
</message>
<message>
<source>it is not saved as UTF-8</source>
<translation>文件不是 UTF-8 编码</translation>
</message>
<message>
<source>it is not written as a table</source>
<translation>它没有写成一个表</translation>
</message>
<message>
<source>its folder already has {count} files, which is the limit.</source>
<translation>它所在的文件夹已有 {count} 个文件，达到上限。</translation>
</message>
<message>
<source>its heading says {heading} in place of characters</source>
<translation>它的标题把 characters 写成了 {heading}</translation>
</message>
<message>
<source>its name cannot be a folder's name, so it needs a store</source>
<translation>它的名字不能用作文件夹名，需要另外写明 store</translation>
</message>
<message>
<source>its name differs only in case from {other}, so rename one of them.</source>
<translation>它的名称与 {other} 只有大小写不同，请给其中一个改名。</translation>
</message>
<message>
<source>its path could lead out of the store.</source>
<translation>它的路径可能指向记忆库之外。</translation>
</message>
<message>
<source>its path would be too long for Windows, so give it a shorter name.</source>
<translation>它的路径对 Windows 来说太长，请改用较短的名称。</translation>
</message>
<message>
<source>its store holds that of {other}</source>
<translation>它的记忆库里套着“{other}”的记忆库</translation>
</message>
<message>
<source>its store is also that of {other}</source>
<translation>它和“{other}”用了同一个记忆库</translation>
</message>
<message>
<source>its {key} should be {expected}</source>
<translation>它的 {key} 应该是{expected}</translation>
</message>
<message>
<source>just now</source>
<translation>刚刚</translation>
</message>
<message>
<source>macOS does not let the app read this folder. Nothing counts as deleted. To let it in, open System Settings, then Privacy &amp; Security, then Files &amp; Folders, and start the app again.</source>
<translation>macOS 不允许本应用读取这个文件夹。其中的内容不会被算作已删除。如要允许，请打开“系统设置”，依次进入“隐私与安全性”和“文件与文件夹”，然后重新启动应用。</translation>
</message>
<message>
<source>missing</source>
<translation>已丢失</translation>
</message>
<message>
<source>never recalled</source>
<translation>已停用</translation>
</message>
<message>
<source>new</source>
<translation>新</translation>
</message>
<message>
<source>new file</source>
<translation>新文件</translation>
</message>
<message>
<source>no history</source>
<translation>无历史</translation>
</message>
<message>
<source>not in the index</source>
<translation>不在索引中</translation>
</message>
<message>
<source>now {figure}</source>
<translation>当前 {figure}</translation>
</message>
<message>
<source>past due</source>
<translation>已过</translation>
</message>
<message>
<source>past the cap</source>
<translation>超出上限</translation>
</message>
<message>
<source>removed</source>
<translation>已移除</translation>
</message>
<message>
<source>some text</source>
<translation>文本</translation>
</message>
<message>
<source>ssh does not trust the server of {target}. Run `git ls-remote {target}` in a terminal and check the server's key, then sync again.</source>
<translation>ssh 不信任 {target} 的服务器。请在终端运行 `git ls-remote {target}`，核对服务器的密钥，然后重新同步。</translation>
</message>
<message>
<source>that address</source>
<translation>该地址</translation>
</message>
<message>
<source>the folder {path}</source>
<translation>文件夹 {path}</translation>
</message>
<message>
<source>the name of an environment variable</source>
<translation>一个环境变量的名字</translation>
</message>
<message>
<source>the preset {name}</source>
<translation>预设 {name}</translation>
</message>
<message>
<source>the profile {name}</source>
<translation>名为 {name} 的 profile</translation>
</message>
<message>
<source>the project's own git tracks it</source>
<translation>它已由项目自己的 git 跟踪</translation>
</message>
<message>
<source>the record of conversations cannot be read</source>
<translation>无法读取对话列表</translation>
</message>
<message>
<source>the store already has {count} folders, which is the limit.</source>
<translation>记忆库已有 {count} 个文件夹，达到上限。</translation>
</message>
<message>
<source>this system cannot hold its name, so rename it.</source>
<translation>本系统无法使用这个名称，请给它改名。</translation>
</message>
<message>
<source>today</source>
<translation>今天</translation>
</message>
<message>
<source>true or false, without quotes</source>
<translation>不带引号的 true 或 false</translation>
</message>
<message>
<source>yesterday</source>
<translation>昨天</translation>
</message>
<message>
<source>{agents} already {count:writes|write} to the memory. The memory tools let agents do that side by side.</source>
<translation>已有 {count} 个智能体在写入记忆：{agents}。有了记忆工具，多个智能体可以同时写入，互不影响。</translation>
</message>
<message>
<source>{agents} will gain notes. What an agent is given reaches the vendor of its model.</source>
<translation>{agents} 能看到的笔记会变多。提供给智能体的内容都会发给它所用模型的服务商。</translation>
</message>
<message>
<source>{agents} will lose notes, because not every agent is given that store.</source>
<translation>{agents} 会看不到部分笔记，因为不是每个智能体都能用那个记忆库。</translation>
</message>
<message>
<source>{agent} does not load these notes, because it now keeps the memory of {project} in {path}.</source>
<translation>{agent} 不会加载这些笔记，因为它现在把 {project} 的记忆存放在 {path}。</translation>
</message>
<message>
<source>{agent} does not look above {path}.</source>
<translation>{agent} 不会查看 {path} 的上级文件夹。</translation>
</message>
<message>
<source>{agent} does not read a file of this name.</source>
<translation>{agent} 不读取这个名字的文件。</translation>
</message>
<message>
<source>{agent} follows imports only {count} deep.</source>
<translation>{agent} 最多只跟随 {count} 层导入。</translation>
</message>
<message>
<source>{agent} has no memory folder for this project alone, so it only gets these notes while connected.</source>
<translation>{agent} 没有这个项目单独的记忆文件夹，所以只有保持连接才能获得这些笔记。</translation>
</message>
<message>
<source>{agent} has room for {size:,} characters of it.</source>
<translation>{agent} 只给它留了 {size:,} 个字符。</translation>
</message>
<message>
<source>{agent} is not connected yet, so it does not share this memory.</source>
<translation>{agent} 还没有连接，因此用不到这些记忆。</translation>
</message>
<message>
<source>{agent} is not connected, so Engramory does not give it this.</source>
<translation>{agent} 尚未连接，Engramory 不会把这个交给它。</translation>
</message>
<message>
<source>{agent} keeps the memory of several projects in this one folder, so each gets the others' notes: {projects}. Rename one of them, or give it a memory folder of its own in {agent}'s settings.</source>
<translation>{agent} 把多个项目的记忆都存放在这一个文件夹里，它们会看到彼此的笔记：{projects}。请给其中一个项目改名，或在 {agent} 的设置里为它指定单独的记忆文件夹。</translation>
</message>
<message>
<source>{agent} keeps this memory in a format of its own, so Engramory does not change it. Ask {agent} to, or edit the file.</source>
<translation>这份记忆使用 {agent} 自己的格式，Engramory 不会改动它。请让 {agent} 来改，或自己编辑文件。</translation>
</message>
<message>
<source>{agent} leaves out the text from here…</source>
<translation>{agent} 从这里开始略去……</translation>
</message>
<message>
<source>{agent} skips a file of more than {size:,} bytes.</source>
<translation>{agent} 会跳过超过 {size:,} 字节的文件。</translation>
</message>
<message>
<source>{agent} starts with no instructions and no memory here.</source>
<translation>{agent} 在这里启动时没有任何指令和记忆。</translation>
</message>
<message>
<source>{agent}'s own memory is switched off.</source>
<translation>{agent} 自带的记忆已关闭。</translation>
</message>
<message>
<source>{agent}, from another machine</source>
<translation>{agent}，来自另一台电脑</translation>
</message>
<message>
<source>{amount} of {most} used. The warning starts above {warn}.</source>
<translation>已用 {amount} / {most}。超过 {warn} 时提醒。</translation>
</message>
<message>
<source>{cause}; a name needs straight quotes, as in [characters."小雪"]</source>
<translation>{cause}；名字要加英文双引号，例如 [characters."小雪"]</translation>
</message>
<message>
<source>{count:# agent|# agents} connected</source>
<translation>已连接 {count} 个智能体</translation>
</message>
<message>
<source>{count:# change|# changes} to review</source>
<translation>有 {count} 处改动待回顾</translation>
</message>
<message>
<source>{count:# entry|# entries}</source>
<translation>{count} 个条目</translation>
</message>
<message>
<source>{count:# file lost most of its|# files lost most of their} text.</source>
<translation>{count} 个文件丢失了大部分内容。</translation>
</message>
<message>
<source>{count:# file was|# files were} deleted or lost text.</source>
<translation>{count} 个文件被删除或丢失了文字。</translation>
</message>
<message>
<source>{count:# file was|# files were} deleted.</source>
<translation>{count} 个文件被删除。</translation>
</message>
<message>
<source>{count:# file was|# files were} written after another project took the old folder, and {count:stays|stay} in {path}.</source>
<translation>有 {count} 个文件是在另一个项目占用旧文件夹之后写入的，仍留在 {path}。</translation>
</message>
<message>
<source>{count:# file|# files}</source>
<translation>{count} 个文件</translation>
</message>
<message>
<source>{count:# instruction file lost most of its|# instruction files lost most of their} text.</source>
<translation>{count} 个指令文件丢失了大部分内容。</translation>
</message>
<message>
<source>{count:# instruction file was|# instruction files were} deleted.</source>
<translation>{count} 个指令文件被删除。</translation>
</message>
<message>
<source>{count:# line|# lines}, no cap</source>
<translation>{count} 行，无上限</translation>
</message>
<message>
<source>{count:# link stays|# links stay} in {path}, such as {file}.</source>
<translation>有 {count} 个链接留在了 {path}，例如 {file}。</translation>
</message>
<message>
<source>{count:# match|# matches}</source>
<translation>{count} 条匹配</translation>
</message>
<message>
<source>{count:# more plan|# more plans}…</source>
<translation>还有 {count} 条约定…</translation>
</message>
<message>
<source>{count:# new change|# new changes}</source>
<translation>{count} 处新改动</translation>
</message>
<message>
<source>{count:# note lies|# notes lie} past the cap (line {line}), so agents do not see {count:it|them}.</source>
<translation>有 {count} 条笔记超出上限（第 {line} 行），智能体看不到。</translation>
</message>
<message>
<source>{count:# note lies|# notes lie} past the cap (line {line}). Connected agents get {count:it|them} only when your message matches.</source>
<translation>有 {count} 条笔记超出了上限（第 {line} 行）。只有你的消息与它相关时，已连接的智能体才会得到。</translation>
</message>
<message>
<source>{count:# note lost most of its|# notes lost most of their} text.</source>
<translation>{count} 条笔记丢失了大部分内容。</translation>
</message>
<message>
<source>{count:# note moves|# notes move} to {folder}/. Connected agents can still recall {count:it|them}.</source>
<translation>{count} 条笔记移到 {folder}/，已连接的智能体仍能想起。</translation>
</message>
<message>
<source>{count:# note was|# notes were} deleted.</source>
<translation>{count} 条笔记被删除。</translation>
</message>
<message>
<source>{count:# note|# notes}</source>
<translation>{count} 条笔记</translation>
</message>
<message>
<source>{count:# note|# notes} dropped out of the index.</source>
<translation>{count} 条笔记从索引中消失了。</translation>
</message>
<message>
<source>{count:# plan is|# plans are} due</source>
<translation>有 {count} 条近期约定</translation>
</message>
<message>
<source>{count:# store is|# stores are} in sync.</source>
<translation>{count} 个记忆库已同步。</translation>
</message>
<message>
<source>{count:# store stays|# stores stay} on this computer.</source>
<translation>{count} 个记忆库只留在这台电脑上。</translation>
</message>
<message>
<source>{count:# store waits|# stores wait} until an agent works in {count:its project|their projects} here.</source>
<translation>{count} 个记忆库在等待智能体于本机打开对应的项目。</translation>
</message>
<message>
<source>{count:# store|# stores}</source>
<translation>{count} 个记忆库</translation>
</message>
<message>
<source>{count:# store|# stores} in this project:</source>
<translation>此项目有 {count} 个记忆库：</translation>
</message>
<message>
<source>{count:# store|# stores} lost memory: {names}</source>
<translation>{count} 个记忆库丢失了记忆：{names}</translation>
</message>
<message>
<source>{count:# store|# stores} watched</source>
<translation>正在监测 {count} 个记忆库</translation>
</message>
<message>
<source>{count:# suggestion|# suggestions}</source>
<translation>{count} 条建议</translation>
</message>
<message>
<source>{count:# token|# tokens}</source>
<translation>{count:,} 个 token</translation>
</message>
<message>
<source>{count:This record of Dream seems|These records of Dream seem} to say the same. Tick {count:it|any} to remove it with the note.</source>
<translation>Dream 有 {count} 条记录似乎说的是同一件事。勾选的记录会随笔记一起删除。</translation>
</message>
<message>
<source>{count} cut</source>
<translation>{count} 个被截断</translation>
</message>
<message>
<source>{count} days ago</source>
<translation>{count} 天前</translation>
</message>
<message>
<source>{count} indexes went over their cap</source>
<translation>{count} 份索引超出了上限</translation>
</message>
<message>
<source>{count} more need attention</source>
<translation>还有 {count} 项需要处理</translation>
</message>
<message>
<source>{count} new</source>
<translation>{count} 条新改动</translation>
</message>
<message>
<source>{count} notes are back.</source>
<translation>已恢复 {count} 条笔记。</translation>
</message>
<message>
<source>{count} notes are now in {store}.</source>
<translation>{count} 条笔记已移到 {store}。</translation>
</message>
<message>
<source>{count} past the cap</source>
<translation>{count} 条超出上限</translation>
</message>
<message>
<source>{count} plans are waiting. Apply or cancel some.</source>
<translation>已有 {count} 个方案待处理。请先应用或取消一些。</translation>
</message>
<message>
<source>{count} selected</source>
<translation>已选 {count} 条</translation>
</message>
<message>
<source>{count} to fix</source>
<translation>{count} 项待修复</translation>
</message>
<message>
<source>{count} today</source>
<translation>今天 {count} 次</translation>
</message>
<message>
<source>{file} also had newer text, so both texts were kept. Please read it.</source>
<translation>{file} 中还有较新的内容，因此新旧内容都已保留，请检查一下。</translation>
</message>
<message>
<source>{file} had a newer text, which is now in {other}.</source>
<translation>{file} 中较新的内容已另存为 {other}。</translation>
</message>
<message>
<source>{file} had been deleted since, and is back too.</source>
<translation>{file} 后来被删除过，现在也已恢复。</translation>
</message>
<message>
<source>{file} had been made again. That text is now in history.</source>
<translation>{file} 后来被重新创建过，那份内容已存入历史。</translation>
</message>
<message>
<source>{file} has changed since this was suggested, so nothing was done.</source>
<translation>{file} 在提出这条建议之后有改动，因此未做任何修改。</translation>
</message>
<message>
<source>{file} holds instructions, which the app changes only to undo.</source>
<translation>{file} 是指令文件，应用只在撤销时才会改写它。</translation>
</message>
<message>
<source>{file} in {target} names no format. Restore that file in the repository, and sync again.</source>
<translation>{target} 中的 {file} 没有写明格式。请在仓库中恢复该文件，然后重新同步。</translation>
</message>
<message>
<source>{file} is a link, so it is not measured, searched or recorded.</source>
<translation>{file} 是链接，因此不会被测量、搜索或记入历史。</translation>
</message>
<message>
<source>{file} is a link, which could lead anywhere on this computer.</source>
<translation>{file} 是一个链接，可能指向这台电脑上的任何位置。</translation>
</message>
<message>
<source>{file} is a list of archived notes. Choose one of those instead.</source>
<translation>{file} 是归档笔记的清单。请选择其中的某一条。</translation>
</message>
<message>
<source>{file} is held back, because line {line} seems to hold a secret ({kind}). Take it out to sync it.</source>
<translation>{file} 暂未发送，因为第 {line} 行似乎含有机密（{kind}）。删去后即可同步。</translation>
</message>
<message>
<source>{file} is in the archive. Bring it back first.</source>
<translation>{file} 已归档。请先恢复。</translation>
</message>
<message>
<source>{file} is larger than {size} MiB, so it is not kept in history.</source>
<translation>{file} 大于 {size} MiB，因此不会记入历史。</translation>
</message>
<message>
<source>{file} is larger than {size} MiB.</source>
<translation>{file} 超过 {size} MiB。</translation>
</message>
<message>
<source>{file} is nearing its cap.</source>
<translation>{file} 快到上限了。</translation>
</message>
<message>
<source>{file} is no longer there.</source>
<translation>{file} 已不存在。</translation>
</message>
<message>
<source>{file} is not a markdown file of this store.</source>
<translation>{file} 不是此记忆库中的 Markdown 文件。</translation>
</message>
<message>
<source>{file} is not a regular file.</source>
<translation>{file} 不是普通文件。</translation>
</message>
<message>
<source>{file} is not in the archive.</source>
<translation>{file} 不在归档里。</translation>
</message>
<message>
<source>{file} is not in {agent}'s layout, which is short entries with a line holding {separator} between them.</source>
<translation>{file} 不符合 {agent} 的格式：应为简短的条目，条目之间用只含 {separator} 的一行隔开。</translation>
</message>
<message>
<source>{file} is over its cap: {agent} leaves out part of line {line}.</source>
<translation>{file} 超出上限：{agent} 会略去第 {line} 行的一部分。</translation>
</message>
<message>
<source>{file} is over its cap: {agent} leaves out text from line {line} on.</source>
<translation>{file} 超出上限：{agent} 从第 {line} 行起略去内容。</translation>
</message>
<message>
<source>{file} is over its cap: {agent} leaves out the middle, lines {first} to {last}.</source>
<translation>{file} 超出上限：{agent} 会略去中间的第 {first} 至 {last} 行。</translation>
</message>
<message>
<source>{file} is over its cap: {agent} loads it, but adds nothing until it is shorter.</source>
<translation>{file} 超出上限：{agent} 仍会加载它，但在它变短之前不再添加内容。</translation>
</message>
<message>
<source>{file} is read-only.</source>
<translation>{file} 是只读文件。</translation>
</message>
<message>
<source>{file} is saved.</source>
<translation>{file} 已保存。</translation>
</message>
<message>
<source>{file} is the index, not a note.</source>
<translation>{file} 是索引，不是笔记。</translation>
</message>
<message>
<source>{file} is too long to edit here. Open it in your own editor.</source>
<translation>{file} 太长，无法在这里编辑。请用你自己的编辑器打开。</translation>
</message>
<message>
<source>{file} of {path} is not synced: {why}</source>
<translation>{path} 中的 {file} 未同步：{why}</translation>
</message>
<message>
<source>{file} was changed in the same place meanwhile. Both texts are kept.</source>
<translation>编辑期间，{file} 的同一处也被改过，两份内容都已保留。</translation>
</message>
<message>
<source>{file} was changed meanwhile. Those changes are kept too.</source>
<translation>编辑期间 {file} 有其他改动，这些改动也已保留。</translation>
</message>
<message>
<source>{file} was edited after this change made it, so it was kept.</source>
<translation>{file} 由这次改动创建，但后来又编辑过，所以保留了下来。</translation>
</message>
<message>
<source>{file} was forgotten for good on {machine}, so agents no longer get it. History here still has its text.</source>
<translation>{file} 已在 {machine} 上彻底遗忘，智能体不会再得到它。本机的历史里仍有它的文字。</translation>
</message>
<message>
<source>{file} was kept, as the app deletes no instructions.</source>
<translation>{file} 已保留，因为应用不会删除指令文件。</translation>
</message>
<message>
<source>{file} was moved or deleted meanwhile. Your version is saved anew.</source>
<translation>编辑期间 {file} 被移走或删除了，已重新保存你的版本。</translation>
</message>
<message>
<source>{file} was restored.</source>
<translation>{file} 已恢复。</translation>
</message>
<message>
<source>{file}, as it was before this change</source>
<translation>把 {file} 恢复到这次改动之前</translation>
</message>
<message>
<source>{file}, line {line}</source>
<translation>{file}，第 {line} 行</translation>
</message>
<message>
<source>{first} to {last} of {total}</source>
<translation>第 {first}–{last} 个，共 {total} 个</translation>
</message>
<message>
<source>{first}, {second}</source>
<translation>{first}，{second}</translation>
</message>
<message>
<source>{folder} cannot arrive, because {path} is in use.</source>
<translation>无法接收 {folder}，因为 {path} 已被占用。</translation>
</message>
<message>
<source>{folder} in the repository holds more than {size} MiB.</source>
<translation>仓库中的 {folder} 超过了 {size} MiB。</translation>
</message>
<message>
<source>{folder} in the repository is not named as the app names a project.</source>
<translation>仓库中的 {folder} 不符合应用给项目命名的方式。</translation>
</message>
<message>
<source>{folder} in the repository is not named as the app names a store.</source>
<translation>仓库中的 {folder} 不符合应用给记忆库命名的方式。</translation>
</message>
<message>
<source>{folder} in the repository is not synced. {why}</source>
<translation>仓库中的 {folder} 未同步。{why}</translation>
</message>
<message>
<source>{host} cannot be connected. {reason}</source>
<translation>无法连接 {host}。{reason}</translation>
</message>
<message>
<source>{host} will stop seeing these notes. They stay where they are, as plain markdown.</source>
<translation>{host} 将看不到下列笔记。它们仍是普通的 Markdown 文件，留在原处。</translation>
</message>
<message>
<source>{index} cannot be read: {cause}.</source>
<translation>无法读取 {index}：{cause}。</translation>
</message>
<message>
<source>{index} is a link, so it is neither read nor given to agents.</source>
<translation>{index} 是一个链接，因此不会被读取，也不会提供给智能体。</translation>
</message>
<message>
<source>{index} is not UTF-8, so agents may misread it. Save it as UTF-8.</source>
<translation>{index} 的编码不是 UTF-8，智能体可能读错。请另存为 UTF-8。</translation>
</message>
<message>
<source>{index} is read-only or not UTF-8, so it was not changed.</source>
<translation>{index} 是只读文件或不是 UTF-8 编码，因此未作修改。</translation>
</message>
<message>
<source>{key} is ignored: a key belongs in the keyring, or in a variable that apiKeyEnv names.</source>
<translation>已忽略 {key}：密钥应放在钥匙串里，或放在 apiKeyEnv 指定的环境变量里。</translation>
</message>
<message>
<source>{key} is ignored: it must stand above [{table}].</source>
<translation>已忽略 {key}：它必须写在 [{table}] 之前。</translation>
</message>
<message>
<source>{key} is ignored: the setting is spelt {known}.</source>
<translation>已忽略 {key}：此设置应写作 {known}。</translation>
</message>
<message>
<source>{key} should be {expected}, so {value} is ignored.</source>
<translation>{key} 应为{expected}，因此忽略了 {value}。</translation>
</message>
<message>
<source>{limit} Lines {first} to {last} are lost.</source>
<translation>{limit}第 {first} 到 {last} 行不会加载。</translation>
</message>
<message>
<source>{limit} No room is left for this file.</source>
<translation>{limit}已经放不下这个文件。</translation>
</message>
<message>
<source>{limit} This file is lost from line {line} on.</source>
<translation>{limit}这个文件从第 {line} 行起不会加载。</translation>
</message>
<message>
<source>{name} (character)</source>
<translation>{name}（角色）</translation>
</message>
<message>
<source>{name} and {count} more</source>
<translation>{name} 及另外 {count} 条</translation>
</message>
<message>
<source>{name} could mean several projects. Give one of these: {choices}</source>
<translation>{name} 可能指多个项目。请指定其中之一：{choices}</translation>
</message>
<message>
<source>{name} could mean several stores. Give one of these: {choices}</source>
<translation>{name} 可能指多个记忆库。请指定其中之一：{choices}</translation>
</message>
<message>
<source>{name} could mean several stores. Give one of these: {paths}</source>
<translation>{name} 可能指多个记忆库。请指定其中之一：{paths}</translation>
</message>
<message>
<source>{name} has no notes yet, and {path} is no character's store. If you renamed the character, make that folder its store to keep its notes and records.</source>
<translation>{name} 还没有笔记，而 {path} 不属于任何角色。如果你给角色改过名，把这个文件夹设为它的记忆库，就能保留原来的笔记和记录。</translation>
</message>
<message>
<source>{name} is back.</source>
<translation>{name} 已恢复。</translation>
</message>
<message>
<source>{name} is no folder, and names no project. `engramory projects` lists them.</source>
<translation>{name} 不是文件夹，也不是任何项目的名称。可用 `engramory projects` 列出项目。</translation>
</message>
<message>
<source>{name} is not one of these agents: {names}.</source>
<translation>{name} 不是以下智能体之一：{names}。</translation>
</message>
<message>
<source>{name} is now in {store}.</source>
<translation>{name} 已移到 {store}。</translation>
</message>
<message>
<source>{name} is over its cap</source>
<translation>{name} 超出了上限</translation>
</message>
<message>
<source>{name} is over the cap: {figure}.</source>
<translation>{name} 已超过上限：{figure}。</translation>
</message>
<message>
<source>{name} seem to have lost text</source>
<translation>{name}似乎丢失了内容</translation>
</message>
<message>
<source>{name} seems to have lost memory</source>
<translation>{name} 似乎丢失了记忆</translation>
</message>
<message>
<source>{name} · text was lost</source>
<translation>{name} · 有内容丢失</translation>
</message>
<message>
<source>{name}: {file} was changed both here and on {machine}, and now has both texts.</source>
<translation>{name}：{file} 在本机和 {machine} 上都有改动，现在保留了双方的文字。</translation>
</message>
<message>
<source>{name}: {trouble}</source>
<translation>{name}：{trouble}</translation>
</message>
<message>
<source>{other} also claims {claim}. While both do, those conversations get no memory.</source>
<translation>“{other}”也选了{claim}。两个角色都选它时，这些对话无法获得任何记忆。</translation>
</message>
<message>
<source>{other} claims the same conversations</source>
<translation>“{other}”也选了同样的对话</translation>
</message>
<message>
<source>{path} cannot be opened, because this locale's encoding ({encoding}) lacks some of its letters. Use a UTF-8 locale, such as LC_ALL=C.UTF-8.</source>
<translation>无法打开 {path}，因为当前区域设置的编码（{encoding}）不包含其中的某些字符。请改用 UTF-8 区域设置，例如 LC_ALL=C.UTF-8。</translation>
</message>
<message>
<source>{path} cannot be read, so it was left as it is: {cause}.</source>
<translation>无法读取 {path}，因此未作改动：{cause}。</translation>
</message>
<message>
<source>{path} cannot be read, so the limits shown are the agent's defaults.</source>
<translation>无法读取 {path}，显示的是该智能体的默认上限。</translation>
</message>
<message>
<source>{path} cannot be read: {cause}. Until it is fixed, the last good settings apply and nothing is saved.</source>
<translation>无法读取 {path}：{cause}。修好之前，会沿用上一份有效设置，也不会保存任何改动。</translation>
</message>
<message>
<source>{path} cannot be understood, so nothing is synced. Set sync up again.</source>
<translation>无法解析 {path}，因此没有同步。请重新设置同步。</translation>
</message>
<message>
<source>{path} changed meanwhile, so it was left as it is. Try again.</source>
<translation>{path} 刚刚被修改过，因此未作改动。请重试。</translation>
</message>
<message>
<source>{path} could not be synced. {why}</source>
<translation>无法同步 {path}。{why}</translation>
</message>
<message>
<source>{path} does not answer.</source>
<translation>{path} 没有响应。</translation>
</message>
<message>
<source>{path} has too many files, or a folder that cannot be read, so only a part of it is synced.</source>
<translation>{path} 的文件太多，或有文件夹无法读取，因此只同步了一部分。</translation>
</message>
<message>
<source>{path} holds no notes.</source>
<translation>{path} 里没有笔记。</translation>
</message>
<message>
<source>{path} is a checkout of something else, and git cannot push into one. Give an empty folder, or the address of a repository.</source>
<translation>{path} 是另一个仓库的工作目录，git 无法向其推送。请指定一个空文件夹或仓库地址。</translation>
</message>
<message>
<source>{path} is a link out of the project, so nothing was written there.</source>
<translation>{path} 是指向项目之外的链接，因此没有写入任何内容。</translation>
</message>
<message>
<source>{path} is a link, which git does not follow. Make it a plain file.</source>
<translation>{path} 是一个链接，Git 不会读取它指向的内容。请改为普通文件。</translation>
</message>
<message>
<source>{path} is neither a store nor a project with memory, so nothing was changed. To make it a store, put an empty {index} there.</source>
<translation>{path} 既不是记忆库，也不是有记忆的项目，因此未作任何改动。要把它变成记忆库，请在其中放一个空的 {index}。</translation>
</message>
<message>
<source>{path} is not a folder, and names no store that exists.</source>
<translation>{path} 不是文件夹，也不是任何现有记忆库的名称。</translation>
</message>
<message>
<source>{path} is not a folder.</source>
<translation>{path} 不是文件夹。</translation>
</message>
<message>
<source>{path} is not a project. Give a project's folder.</source>
<translation>{path} 不是项目。请指定项目的文件夹。</translation>
</message>
<message>
<source>{path} is offline, so it is not synced until it is back.</source>
<translation>{path} 已离线，恢复后才会同步。</translation>
</message>
<message>
<source>{path} keeps changing, so it was left as it is. Try again.</source>
<translation>{path} 一直在变化，因此未作改动。请重试。</translation>
</message>
<message>
<source>{path} lies in a store or among the app's files. Give another folder.</source>
<translation>{path} 位于记忆库或应用自己的文件之中。请换一个文件夹。</translation>
</message>
<message>
<source>{path} lost memory through a commit in the repository. {what} `engramory restore {store} --loss` brings it back on every machine.</source>
<translation>仓库中的一次提交使 {path} 丢失了记忆。{what}运行 `engramory restore {store} --loss` 可以在每台电脑上恢复。</translation>
</message>
<message>
<source>{path} seems to have lost memory, and that is not sent. {what} `engramory sync restore {store}` brings it back, and `engramory sync accept {store}` removes it on every machine.</source>
<translation>{path} 似乎丢失了记忆，这一改动没有发送。{what}运行 `engramory sync restore {store}` 可以恢复；运行 `engramory sync accept {store}` 则会在每台电脑上删除。</translation>
</message>
<message>
<source>{path} seems to have lost memory. {what} Your other machines keep it until you decide in Review.</source>
<translation>{path} 似乎丢失了记忆。{what}在你于“回顾”中做出决定之前，你的其他电脑仍会保留它。</translation>
</message>
<message>
<source>{path} was damaged, and was set aside. Try again.</source>
<translation>{path} 已损坏，已另行存放。请重试。</translation>
</message>
<message>
<source>{path} was left as it is: {cause}.</source>
<translation>{path} 未作改动：{cause}。</translation>
</message>
<message>
<source>{problems:# problem|# problems} · {hints:# hint|# hints}</source>
<translation>{problems} 个问题 · {hints} 条提示</translation>
</message>
<message>
<source>{problem} The project is now at {new}.</source>
<translation>{problem}项目现在位于 {new}。</translation>
</message>
<message>
<source>{problem} The project is probably at {new} now.</source>
<translation>{problem}项目现在可能位于 {new}。</translation>
</message>
<message>
<source>{program} ended with status {status}</source>
<translation>{program} 已退出，退出码为 {status}</translation>
</message>
<message>
<source>{reason} Check its permissions.</source>
<translation>{reason}请检查权限。</translation>
</message>
<message>
<source>{server} is running on this computer, with {model}. With it, nothing leaves this computer.</source>
<translation>这台电脑上正在运行 {server}，其中有 {model}。使用它，任何内容都不会离开这台电脑。</translation>
</message>
<message>
<source>{size} bytes &gt; {most}</source>
<translation>{size} 字节 &gt; {most}</translation>
</message>
<message>
<source>{size} characters &gt; {most}</source>
<translation>{size} 个字符 &gt; {most}</translation>
</message>
<message>
<source>{size} lines &gt; {most}</source>
<translation>{size} 行 &gt; {most}</translation>
</message>
<message>
<source>{store} · {count:# note|# notes}</source>
<translation>{store} · {count} 条笔记</translation>
</message>
<message>
<source>{target} cannot be reached. Check the network and the address, and sync again. Git said: {words}</source>
<translation>无法连接 {target}。请检查网络和地址，然后重新同步。Git 的提示：{words}</translation>
</message>
<message>
<source>{target} has format {number}, which is newer than this app knows. Upgrade Engramory on this machine.</source>
<translation>{target} 的格式版本是 {number}，比本应用支持的更新。请升级这台电脑上的 Engramory。</translation>
</message>
<message>
<source>{target} holds something else, so it was left as it is. Set sync up with an empty repository, or with the one that your other machines use.</source>
<translation>{target} 里存有别的内容，因此未作改动。请用空仓库，或你的其他电脑正在用的仓库来设置同步。</translation>
</message>
<message>
<source>{target} lies outside the store, so it is not followed. Save it as a note.</source>
<translation>{target} 在记忆库之外，不会被跟随。请把它存为笔记。</translation>
</message>
<message>
<source>{target} refused the login. Sync never asks for a password, so give git a credential helper or an SSH key that may write there. `git ls-remote {target}` must work without asking.</source>
<translation>{target} 拒绝了登录。同步从不询问密码，请为 git 设置凭据助手或有写入权限的 SSH 密钥。`git ls-remote {target}` 必须无需询问即可运行。</translation>
</message>
<message>
<source>{target} rejected the push. Nothing is lost. Allow pushes to its branch and sync again. Git said: {words}</source>
<translation>{target} 拒绝了推送。没有丢失任何内容。请允许向它的分支推送，然后重新同步。Git 的提示：{words}</translation>
</message>
<message>
<source>{target} uses SHA-256, which sync cannot. Use an ordinary git repository.</source>
<translation>{target} 使用 SHA-256，同步不支持。请使用普通的 git 仓库。</translation>
</message>
<message>
<source>{what} Undo is in the window and the tray's menu.</source>
<translation>{what}可在窗口或托盘菜单里撤销。</translation>
</message>
<message>
<source>{what}. In Social mode, only your own conversations get it.</source>
<translation>{what}。切换到社交模式后，只有你本人的对话才能获得记忆。</translation>
</message>
<message>
<source>{what}. In Social mode, only your own conversations get it. Switching also turns on companion mode.</source>
<translation>{what}。切换到社交模式后，只有你本人的对话才能获得记忆；大肥鱼模式也会一并开启。</translation>
</message>
<message>
<source>{what}. Switch to Social in the window, or in the settings file.</source>
<translation>{what}。可在窗口或设置文件里切换到社交模式。</translation>
</message>
<message>
<source>{why} {count:# message is|# messages are} kept, and Dream will try again.</source>
<translation>{why}已保留 {count} 条消息，Dream 稍后会重试。</translation>
</message>
<message>
<source>“{name}” is in Global, and {count} projects have a copy of it.</source>
<translation>“{name}”已在全局记忆库里，另有 {count} 个项目各存了一份。</translation>
</message>
<message>
<source>“{name}” is now in Global. The projects' copies are in their archives.</source>
<translation>“{name}”现在位于全局记忆库，各项目里的副本已归档。</translation>
</message>
<message>
<source>“{name}” is now in the archive.</source>
<translation>“{name}”已归档。</translation>
</message>
<message>
<source>“{name}” is repeated in {count} projects. In Global it would hold in every project, and newly reach {agents}.</source>
<translation>“{name}”在 {count} 个项目里重复出现。放到全局后，它对所有项目生效，{agents} 也会开始收到它。</translation>
</message>
<message>
<source>“{name}” is repeated in {count} projects. In Global it would hold in every project.</source>
<translation>“{name}”在 {count} 个项目里重复出现。放到全局后，它对所有项目生效。</translation>
</message>
<message>
<source>“{name}” names a file that the repository no longer has.</source>
<translation>“{name}”提到的文件已不在仓库里。</translation>
</message>
<message>
<source>“{name}” names {paths}, which the repository no longer has.</source>
<translation>“{name}”提到了 {paths}，但仓库里已经没有了。</translation>
</message>
<message>
<source>“{name}” was kept, and “{other}” is in the archive.</source>
<translation>已保留“{name}”，“{other}”已归档。</translation>
</message>
<message>
<source>“{one}” and “{other}” say nearly the same.</source>
<translation>“{one}”和“{other}”说的几乎是同一件事。</translation>
</message>
<message>
<source>“{one}” and “{other}” seem to contradict each other.</source>
<translation>“{one}”和“{other}”似乎互相矛盾。</translation>
</message>
<message>
<source>…to here. It loads the rest.</source>
<translation>……到这里为止。其余部分会加载。</translation>
</message>
</context>
</TS>
