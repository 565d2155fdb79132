"""Invented texts for the trials: sample stores, unrelated notes, placeholders, and small notes with their merger."""

from tests.support.sandbox import write

ENGLISH = {
    "staging-database": "The staging database listens on port 5432.\nIt is reachable only through the office VPN.\n"
    "Backups are taken at midnight and kept for a fortnight.\nAsk the platform team before restoring one.",
    "release-steps": "Tag the commit, wait for the pipeline, then promote the image.\nA release on Friday needs the "
    "on-call engineer's consent.\nRollbacks reuse the previous tag.\nAnnounce each release in the team channel.",
    "refund-rounding": "Refunds are rounded down to whole cents per line item.\nThe remainder goes to the last item.\n"
    "**Why:** accounting found a drift of several euros a month.\n**How to apply:** never round the order total.",
    "review-style": "Read the diff before the description.\nComment on behaviour first and naming last.\n"
    "Approve small fixes at once.\nRequest changes only for bugs, missing tests or unsafe migrations.",
    "flaky-upload-test": "The upload test fails when the temporary disk is nearly full.\nRetrying hides the cause.\n"
    "Clear the runner's cache instead.\nA proper fix would stream the fixture rather than copying it.",
    "time-zone": "The user works from Lisbon and stops reading messages at six in the evening.",
    "search-latency": "Product search slows down after every catalogue import.\nThe synonym table is rebuilt then.\n"
    "Warm the cache with the hundred commonest queries.\nThe dashboard shows the ninety-fifth percentile.",
    "feature-flags": "Flags live in the settings service and default to off.\nRemove a flag within two sprints.\n"
    "Each needs an owner and an expiry date.\nNever nest one flag inside another.",
}
CHINESE = {
    "预发数据库": "预发数据库监听 5432 端口。\n只能通过公司内网访问。\n"
    "每天半夜备份，保留两周。\n恢复之前先询问平台组。",
    "发布步骤": "先打标签，等流水线通过，再推送镜像。\n周五上线需要值班工程师同意。\n"
    "回滚沿用上一个标签。\n每次都要在群里通知。",
    "退款舍入": "退款按每个商品向下取整到分。\n余数计入最后一件。\n财务发现每月会偏差几十元。\n不要对订单总额取整。",
    "评审习惯": "先看改动再看说明。\n先评论行为，最后才谈命名。\n小修复立即批准。\n只有缺陷或缺少测试才要求修改。",
    "上传测试": "临时磁盘快满时上传用例会失败。\n重试只会掩盖原因。\n应当清理构建机缓存。\n根本办法是改成流式读取。",
    "作息时间": "用户住在成都，晚上六点以后不再查看消息，周末也不处理工作。",
    "搜索延迟": "每次导入目录后商品搜索都会变慢。\n因为同义词表要重建。\n"
    "用最常见的一百个查询预热。\n监控面板显示耗时分位数。",
    "功能开关": "开关放在配置服务里，默认关闭。\n两个迭代之内必须移除。\n每个都要有负责人和到期日。\n禁止互相嵌套。",
}
TEMPLATED = {
    f"service-{number}": f"Service {name} listens on port {8000 + number}.\nIt is owned by team {name}s.\n"
    f"Its logs are kept for {10 + number} days.\nRestart it with the script restart{number}."
    for number, name in enumerate(["ant", "bee", "cod", "doe", "elk", "fox", "gnu", "hen", "jay", "koi"])
}
UNRELATED = [
    "- Ordered new laptops",
    "Lunch moved to the roof terrace.",
    "下周采购办公椅。",
    "Water the ferns.",
]
PLACEHOLDERS = ["TODO", "[content omitted for brevity]", "... (rest unchanged)", "undefined", "（内容省略）", "..."]

# Each has six small notes, and one note that says the same as an agent would put it.
MERGERS = [
    (
        [
            "The user wants tabs for indentation in Go files, never spaces.",
            "Commit subjects should be written in the imperative and stay under fifty characters.",
            "Always run the linter before pushing a branch.\n**Why:** a red pipeline blocks everybody else.",
            "Do not add a dependency without asking first.",
            "The user prefers pytest fixtures to setUp methods when writing tests.",
            "Docstrings are expected on every public function, but not on private helpers.",
        ],
        "House style. Indent Go with tabs. Keep each commit subject short (50 characters at most) and imperative. "
        "Lint before you push. Get approval for any new dependency. Tests use fixtures rather than setUp, and only "
        "public functions need a docstring.",
    ),
    (
        [
            "She drinks green tea in the morning and dislikes coffee.",
            "Her cat is called Miso and is eleven years old.",
            "She is allergic to peanuts, so recipes must leave them out.",
            "On Saturdays she goes climbing with her brother.",
            "She is learning Portuguese for a trip next spring.",
            "She would rather get a text message than a phone call.",
        ],
        "About her: a green tea person (no coffee) with a peanut allergy. Has an elderly cat, Miso. Spends Saturday "
        "at the climbing wall with her brother, studies Portuguese ahead of a spring holiday, and likes texts "
        "better than calls.",
    ),
    (
        [
            "用户写 Go 代码时要求使用制表符缩进，不要用空格。",
            "提交说明要用祈使句，长度不超过五十个字符。",
            "推送分支之前一定要先运行代码检查。",
            "没有事先询问，不要添加新的依赖。",
            "写测试时用户更喜欢 pytest 的夹具。",
            "每个公开函数都要写文档字符串，私有函数不用。",
        ],
        "编码约定：Go 一律制表符缩进；提交说明写成祈使句，五十字以内；推送前先跑代码检查；添加依赖须先询问；"
        "测试优先采用 pytest 夹具；仅公开函数需要文档字符串。",
    ),
]


def note_text(name, body):
    return f"---\nname: {name}\ndescription: {body.splitlines()[0][:70]}\ntype: project\n---\n{body}\n"


def sample_stores(folder):
    """Write the built-in stores into a folder, and return their paths."""
    kinds = {
        "english": (ENGLISH, note_text),
        "chinese": (CHINESE, note_text),
        "templated": (TEMPLATED, note_text),
        "bare-crlf": (ENGLISH, lambda _, body: f"\ufeff{body}\n".replace("\n", "\r\n")),
    }
    for kind, (notes, text_of) in kinds.items():
        for name, body in notes.items():
            write(folder / kind / f"{name}.md", text_of(name, body))
        pointers = (f"- [{name}]({name}.md) — {body.splitlines()[0][:60]}\n" for name, body in notes.items())
        write(folder / kind / "MEMORY.md", "# Memory\n\n" + "".join(pointers))
    facts = (f"- {line}\n" for body in ENGLISH.values() for line in body.splitlines())
    write(folder / "inline" / "MEMORY.md", "# Memory\n\n" + "".join(facts))
    return sorted(folder.iterdir())
