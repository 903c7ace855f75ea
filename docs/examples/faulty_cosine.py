from simcli import Metric

faulty = Metric(
    kind="similarity",
    sums=[lambda x, y: x * y, lambda x: x * x],
    finish=lambda xy, xx, yy: xy / xx**0.5 * yy**0.5,  # the brackets around the divisor are missing
)
