# What ./run paper runs: the whole report, from our published features of CIFAR-10.
features: published
