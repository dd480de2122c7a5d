def test_a_cpu_kernel_is_written_for_the_threads_that_are_asked(evokernel):
    steps = "inline *; spread *; vectorise *; bind *"
    source = evokernel("compile", "huber_loss", "-t", "cpu", "--steps", steps, "--threads", 1)["text"]
    assert "mean_sum" in source
    assert "mean_sum_parts" not in source


def test_more_threads_than_cores_are_refused(evokernel):
    evokernel.text("compile", "huber_loss", "--threads", 1024, status=2)
    assert "one thread for each physical core" in evokernel.errors
