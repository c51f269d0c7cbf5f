bot: deepboner serve
worker: deepboner worker
