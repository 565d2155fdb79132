"""The invented notes of the sample, in English and Chinese: a developer's ten repositories, and one week's writes.

A note is written as its type, then `name | description | reason` once for each language.
"""

GLOBAL = "global"
_TEST_FIRST = """feedback
Test before committing | Run the whole test suite before every commit | A red main blocked a release.
提交前先测试 | 每次提交之前都要跑完整的测试 | 主分支挂过一次，耽误了发布。"""

NOTES = {
    GLOBAL: """user
Backend developer | Writes Go and Python daily, and is new to React | Explain frontend ideas by backend analogies.
后端开发者 | 每天写 Go 和 Python，刚接触 React | 讲前端概念时用后端来类比。

user
Reads diffs first | Reviews the diff before the summary, so keep summaries short | Long recaps go unread.
先看改动 | 先看 diff 再看总结，所以总结要短 | 长篇回顾没有人看。

feedback
Ask before deleting | Ask before deleting a branch, a table or a bucket | A cleanup once took unmerged work.
删除前先问 | 删除分支、数据表或存储桶之前先确认 | 有一次清理删掉了没合并的代码。

feedback
Short commit subjects | Commit subjects are imperative and under 60 characters | They become the changelog.
提交说明要短 | 提交标题用祈使句，不超过三十个字 | 它们会直接进入更新日志。

reference
Dotfiles | Shell and editor settings live in ~/dotfiles, linked with stow | Edits elsewhere get overwritten.
个人配置文件 | shell 和编辑器的设置在 ~/dotfiles，用 stow 链接 | 改在别处会被覆盖。""",
    "shop-api": """user
Owns payments | Is on call for checkout and refunds, but not for search | Search questions go to another team.
负责支付 | 负责结账和退款的值班，不管搜索 | 搜索的问题找另一个团队。

feedback
No mocked database | Integration tests use a real Postgres, never a mock | Mocks once hid a broken migration.
不要模拟数据库 | 集成测试用真实的 Postgres，不用 mock | mock 曾经掩盖过一次失败的迁移。

feedback
One migration per change | Each pull request has at most one migration | Rollbacks go one release at a time.
一次改动一个迁移 | 每个合并请求最多带一个迁移 | 回滚是按版本逐个进行的。

feedback
Money is integer cents | Amounts are integer cents, never floats | Totals were a cent off. See [[refund-rounding]].
金额用整数分 | 金额一律用整数的分，不用浮点数 | 总额差过一分钱，见 [[退款的舍入]]。

feedback
Idempotency keys | Every call to the payment provider carries an idempotency key | A retry charged a card twice.
幂等键 | 每次调用支付服务都要带幂等键 | 一次重试导致过重复扣款。

project
Refund rounding | Partial refunds round down, and the last one takes the rest | They must add up to the charge.
退款的舍入 | 部分退款向下取整，最后一笔补足余额 | 各笔退款之和必须等于原金额。

project
Checkout rewrite | The new checkout is behind the flag checkout_v2, at 10% of traffic | Its error rate is being watched.
结账流程重写 | 新结账流程由 checkout_v2 开关控制，目前放量 10% | 还在观察错误率。

project
Release day | Releases go out on Tuesday mornings | Support is fully staffed then.
发布日 | 每周二上午发布 | 那时客服人手最齐。

project
Tax service cutover | Tax comes from the new service for EU orders only | US rates are not loaded yet.
税务服务切换 | 只有欧盟订单走新的税务服务 | 美国的税率还没导入。

project
Webhook retries | Failed webhooks are retried five times over an hour | Shops' servers restart at night.
回调重试 | 失败的回调在一小时内重试五次 | 商家的服务器夜里会重启。

reference
Staging database | Staging Postgres is on port 5433, through the bastion | Port 5432 is the local one.
预发布数据库 | 预发布的 Postgres 在 5433 端口，要经过跳板机 | 5432 是本机的。

reference
Payment sandbox | Test cards and their outcomes are listed in the team wiki | Real cards are refused there.
支付沙箱 | 测试卡号和对应的结果列在团队 wiki 里 | 沙箱不接受真实的卡。

reference
Latency dashboard | The Checkout board in Grafana is what pages the on-call | Check it after touching a handler.
延迟面板 | 值班告警来自 Grafana 的 Checkout 面板 | 改过接口之后看一眼。""",
    "shop-web": f"""{_TEST_FIRST}

feedback
Package manager | Use npm for every install | The lock file is npm's.
包管理器 | 安装依赖一律用 npm | 锁文件是 npm 的。

project
Browser support | The last two versions of Safari must work | A third of orders come from phones.
浏览器支持 | 必须支持最近两个版本的 Safari | 三分之一的订单来自手机。

reference
Design tokens | Colours and spacing come from the tokens package | Raw hex values fail the linter.
设计变量 | 颜色和间距都取自 tokens 包 | 直接写色值过不了检查。""",
    "billing-worker": f"""{_TEST_FIRST}

project
Invoice run | Invoices are sent at 02:00 UTC on the first of the month | Exchange rates are fixed at midnight.
开票任务 | 每月一日 UTC 两点发送发票 | 汇率在零点确定。

project
Old queue | Failed jobs still land in the old Redis queue | The move to SQS is half done.
旧队列 | 失败的任务仍然进入旧的 Redis 队列 | 迁移到 SQS 只做了一半。""",
    "infra": """feedback
Plan before apply | Show the Terraform plan, and wait before applying it | An apply once replaced the database.
先看计划再执行 | 先给出 Terraform 的计划，确认后再执行 | 有一次执行重建了数据库。

reference
State bucket | Terraform state is in one bucket for each environment | Staging must not lock production.
状态存储桶 | Terraform 的状态按环境分桶存放 | 预发布不能锁住生产环境。""",
    "mobile-app": f"""{_TEST_FIRST}

project
Oldest systems | The app supports iOS 17 and Android 11 and later | Older ones are under 1% of users.
最低系统版本 | 支持 iOS 17 和 Android 11 及以上 | 更旧的系统用户不到 1%。""",
    "search-indexer": """project
Full reindex | A full reindex takes 40 minutes, and builds beside the live index | An alias is swapped at the end.
全量重建 | 全量重建要 40 分钟，在线上索引旁边进行 | 最后才切换别名。""",
    "admin-panel": """feedback
Audit every write | Every action that changes an order writes an audit row | Finance asks who did what.
写操作都要留痕 | 每个修改订单的操作都要写审计记录 | 财务要查是谁做的。""",
    "docs-site": """feedback
British spelling | The docs use British spelling and sentence-case headings | The style guide says so.
中英文之间留空格 | 文档里中文和英文之间留一个空格 | 这是文档规范的要求。""",
    "blog": """project
Drafts | Posts marked as drafts stay out of the feed and the sitemap | One was mailed out half written.
草稿 | 标为草稿的文章不进订阅源和站点地图 | 有篇没写完的被推送出去过。""",
    "photo-sorter": """feedback
Never move originals | Copy photos, and never move or rewrite an original | There is no other copy of some.
不动原图 | 只复制照片，绝不移动或改写原图 | 有些照片只有这一份。""",
}

# How many hours ago which agent wrote to which store. A note under an existing name corrects it.
WEEK = (
    (
        146,
        "codex",
        "search-indexer",
        """project
Synonyms reload | Synonyms reload without a reindex, but stemming rules do not | Stems are stored in the index.
同义词热更新 | 改同义词不用重建，改分词规则则需要 | 分词结果存在索引里。""",
    ),
    (
        123,
        "gemini-cli",
        "mobile-app",
        """project
Oldest systems | The app supports iOS 18 and Android 12 and later | Older ones are under 1% of users.
最低系统版本 | 支持 iOS 18 和 Android 12 及以上 | 更旧的系统用户不到 1%。""",
    ),
    (
        97,
        "claude-code",
        GLOBAL,
        """feedback
No force pushes | Never force-push a branch that has an open review | Comments lose their place.
不要强制推送 | 正在评审的分支不要强制推送 | 评论会对不上位置。""",
    ),
    (
        76,
        "codex",
        "shop-api",
        """project
Checkout rewrite | The new checkout is behind the flag checkout_v2, at 50% of traffic | Its error rate is being watched.
结账流程重写 | 新结账流程由 checkout_v2 开关控制，目前放量 50% | 还在观察错误率。""",
    ),
    (
        27,
        "gemini-cli",
        "infra",
        """reference
Certificate renewal | Certificates renew by themselves 30 days before they expire | Renewing by hand hits a rate limit.
证书续期 | 证书会在失效前 30 天自动续期 | 手动续期会触发频率限制。""",
    ),
    (
        4,
        "codex",
        "shop-web",
        """feedback
Package manager | Use pnpm for every install | The lock file is pnpm's since the move to workspaces.
包管理器 | 安装依赖一律用 pnpm | 改成 workspace 之后，锁文件是 pnpm 的。""",
    ),
    (
        1,
        "claude-code",
        "shop-api",
        """project
Release day | Releases go out on Thursday mornings, after the smoke tests | Support is fully staffed then.
发布日 | 每周四上午发布，先跑冒烟测试 | 那时客服人手最齐。""",
    ),
)
# How many hours ago which agent removed which note, by its name in each language.
REMOVED = (50, "claude-code", "billing-worker", ("Old queue", "旧队列"))

# An agent kept a log in one index, which has pushed it over the cap. Each line is a deed and a part of the code.
LOG_DEEDS = (
    ("Fixed a flaky test in the {}", "Added metrics to the {}", "Sped up a query in the {}", "Tidied errors in the {}"),
    ("修好了{}里不稳定的测试", "给{}加了监控指标", "优化了{}的一条查询", "统一了{}的错误处理"),
)
LOG_PARTS = (
    ("cart", "refund handler", "tax client", "webhook sender", "order export", "coupon rules", "address form"),
    ("购物车", "退款接口", "税务客户端", "回调发送", "订单导出", "优惠券规则", "地址表单"),
)

# The "How to apply" line of each feedback and project note, by its English name.
HOW_TO_APPLY = {
    "Test before committing": ("Run make test, and commit only if it passes.", "先跑 make test，通过了再提交。"),
    "Ask before deleting": ("List what would go, and wait for a yes.", "列出要删的东西，等到同意再动手。"),
    "Short commit subjects": ("Put the reason in the body.", "原因写在正文里。"),
    "No mocked database": ("Use the pg fixture, which starts a container.", "用 pg 夹具，它会启动一个容器。"),
    "One migration per change": ("Split a larger schema change in two.", "较大的表结构改动拆成两次。"),
    "Money is integer cents": ("Use the Money type, and format only at the edge.", "用 Money 类型，只在展示时格式化。"),
    "Idempotency keys": ("Derive the key from the order and the attempt.", "用订单号和尝试次数生成幂等键。"),
    "Refund rounding": ("Call split_refund, and never divide by hand.", "调用 split_refund，不要自己做除法。"),
    "Checkout rewrite": ("Fix a checkout bug in both versions.", "结账的问题要在新旧两版里都修。"),
    "Release day": ("Merge risky changes the day after a release.", "有风险的改动放在发布次日合并。"),
    "Tax service cutover": ("Keep the old tables until the US has moved.", "美国切换完之前保留旧表。"),
    "Webhook retries": ("A handler must cope with seeing an event twice.", "处理程序要能应对重复的事件。"),
    "Package manager": ("Commit the lock file with the change.", "锁文件随改动一起提交。"),
    "Browser support": ("Try new CSS in WebKit first.", "新的 CSS 先在 WebKit 里试。"),
    "Invoice run": ("Do not deploy on the last evening of a month.", "月末最后一晚不要部署。"),
    "Old queue": ("Look in both queues for a lost job.", "找丢失的任务时两个队列都要看。"),
    "Plan before apply": ("Point out anything that is replaced.", "标出所有会被重建的资源。"),
    "Oldest systems": ("Put newer APIs behind a version check.", "更新的 API 要先判断版本。"),
    "Full reindex": ("Start one only in the morning.", "只在上午开始重建。"),
    "Audit every write": ("Write it in the same transaction.", "和修改放在同一个事务里。"),
    "British spelling": ("Leave names in code as they are.", "代码里的名字保持原样。"),
    "Drafts": ("Read posts through the published collection.", "通过 published 集合读取文章。"),
    "Never move originals": ("Open the source folder read-only.", "以只读方式打开源文件夹。"),
    "Synonyms reload": ("Try a synonym first.", "先试试加同义词。"),
    "No force pushes": ("Add fixup commits, and squash on merging.", "追加修正提交，合并时再压成一个。"),
}
