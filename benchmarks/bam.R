# Arguments: a file of doubles (x, y, truth), n, a CPU budget in seconds, the fewest runs, and
# whether to give the sd.
# Prints the least CPU time and the root-mean-square error.
suppressMessages(library(mgcv))
args <- commandArgs(trailingOnly = TRUE)
n <- as.integer(args[2])
columns <- matrix(readBin(args[1], "double", 3 * n), n)
data <- data.frame(x = columns[, 1], y = columns[, 2])
times <- c()
while (sum(times) < as.numeric(args[3]) || length(times) < as.integer(args[4])) {
  used <- system.time({
    fit <- bam(y ~ s(x, bs = "cr", k = 40), data = data, discrete = TRUE, nthreads = 1)
    if (args[5] == "True") predict(fit, se.fit = TRUE)
  })
  times <- c(times, sum(used[1:2]))
}
cat(min(times), sqrt(mean((fitted(fit) - columns[, 3])^2)))
